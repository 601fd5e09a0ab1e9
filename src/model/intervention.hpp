#pragma once

#include <span>

#include "model/network.hpp"

namespace abduce {

/// The network in which each of these states is set by hand: its variable loses its parents and is
/// certain of it (Pearl's do). Ids stay the same. Throws InputError for a Markov network.
Network intervene(const Network& network, std::span<const Literal> settings);

}  // namespace abduce
