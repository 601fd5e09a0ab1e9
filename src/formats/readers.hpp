#pragma once

#include "base/source.hpp"
#include "model/network.hpp"

namespace abduce::formats {

Network read_bif(const Source& source);
Network read_dsc(const Source& source);
Network read_net(const Source& source);
Network read_dne(const Source& source);
Network read_uai(const Source& source);
/// XMLBIF or XDSL, as the root element says.
Network read_xml(const Source& source);

}  // namespace abduce::formats
