#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <span>
#include <vector>

#include "base/effort.hpp"
#include "base/weight.hpp"

namespace abduce {

using Node = std::uint32_t;
using Level = std::uint32_t;

constexpr Node kZero = 0;
constexpr Node kOne = 1;
constexpr Level kLeaf = std::numeric_limits<Level>::max();

/// A test of one level's variable. A leaf has the level `kLeaf`, and `low` tells its weight.
struct Branching {
  Level level = kLeaf;
  Node low = 0;
  Node high = 0;
  friend bool operator==(const Branching&, const Branching&) = default;
};

/// One diagram, numbered from 0 with each node after its children; so the last is the root.
/// Entries 0 and 1 are `kZero` and `kOne`, except that the diagram `kZero` has no other.
using Flat = std::vector<Branching>;

/// The neighbouring levels that stand for the values of one choice. It takes the value of
/// the first that is high.
struct Levels {
  Level first = 0;
  std::uint32_t count = 1;
};

/// A store of ordered decision diagrams with weights at their leaves.
///
/// A node is read as a *function* of the variables (Bryant 1986), or as a *family* of sets
/// (Minato 1993): one for each path to a leaf other than zero, of the levels where it goes high.
/// A function's family holds only its models, and all the minimal ones, so it needs no conversion.
///
/// No operation recurses on the call stack, and each throws `GaveUp` when the effort runs out.
class Diagrams {
 public:
  explicit Diagrams(Effort& effort);

  [[nodiscard]] Branching operator[](Node node) const { return nodes_[node]; }
  [[nodiscard]] Weight weight(const Branching& leaf) const { return weights_[leaf.low]; }
  [[nodiscard]] Flat flatten(Node root);

  // Functions.
  Node function(Level level, Node low, Node high);
  /// `condition` must be Boolean.
  Node if_then_else(Node condition, Node then, Node otherwise);
  /// `f` with the Boolean `definition`, which tests only earlier levels, put in place of `level`.
  Node compose(Node f, Level level, Node definition);
  /// `f` with each level that has a weight for low and for high summed out.
  Node sum_out(Node f, std::span<const std::array<Weight, 2>> weights);

  // Families.
  /// The family of these sets, each in ascending order.
  Node family_of(std::span<const std::vector<Level>> sets);
  /// The sets of `sets` with no subset in `others` whose weight is as great.
  Node without_supersets(Node sets, Node others);
  /// The sets that outweigh each of their proper subsets: in a Boolean family, the minimal ones.
  Node minimal(Node sets);
  /// Sets of values of choices that make the Boolean `f` true whatever the other choices are.
  /// The minimal ones, its prime implicants, are all among them. `choices` is by level.
  Node implicants(Node f, std::span<const Levels> choices);

 private:
  enum class Operation : std::uint32_t { none, choose, compose, mix, unite, without, implicants };
  using Key = std::array<std::uint32_t, 3>;
  struct Next;
  struct Frame {
    Key key{};
    std::uint32_t stage = 0;
    std::array<Node, 3> results{};
  };
  struct Memo {
    Key key{};
    Operation operation = Operation::none;
    Node result = 0;
  };

  template <class Trivial, class Step>
  Node recurse(Operation operation, Key key, Trivial trivial, Step step);
  Memo& memo(Operation operation, const Key& key);
  void check_memory() const;
  void grow_memos();
  Node add(const Branching& branching);
  Node& slot_of(const Branching& branching);
  Node unique(const Branching& branching);
  Node leaf(Weight weight);
  Node family(Level level, Node low, Node high);
  [[nodiscard]] Level level(Node node) const { return nodes_[node].level; }
  /// `f` once the variable of a level, at or above its top, is set.
  [[nodiscard]] Node cofactor(Node f, Level level, bool high) const {
    const Branching& top = nodes_[f];
    return top.level != level ? f : high ? top.high : top.low;
  }
  [[nodiscard]] Node subfamily(Node sets, Level level, bool high) const;
  [[nodiscard]] Node at_value(Node f, Levels choice, std::uint32_t value) const;
  Node mix(Node low, Node high, std::array<Weight, 2> weights, std::uint32_t name);
  Node unite(Node a, Node b);

  Effort& effort_;
  std::vector<Branching> nodes_;
  std::vector<Weight> weights_;
  std::map<Weight, Node> leaves_;
  /// For each node, the first that was made with it as the younger child. That child is usually
  /// new, and so in the cache, which a slot of the hash table never is.
  std::vector<Node> first_parents_;
  /// All other inner nodes, by open addressing, with `kZero` for an empty slot.
  std::vector<Node> table_;
  std::size_t hashed_ = 0;
  std::vector<Memo> memos_;
  std::size_t misses_ = 0;
  std::uint32_t mixtures_ = 0;
  std::vector<Frame> frames_;
  std::vector<Node> positions_;
};

}  // namespace abduce
