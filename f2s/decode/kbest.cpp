#include "f2s/decode/kbest.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "f2s/native/parallel.hpp"

namespace f2s {
namespace {

// A hash of a string of words that can be worked out from the hashes of its parts.
struct Yield {
  uint64_t hash = 0, shift = 1;

  void append(const Yield& other) { hash = hash * other.shift + other.hash, shift *= other.shift; }
  static Yield of_word(uint32_t word) { return {mix(word + 1ull), mix(~uint64_t(word)) | 1}; }
};

class KBest {
 public:
  explicit KBest(StepReader& reader)
      : reader_(reader), chart_(reader.chart), width_(reader.width), lists_(chart_.items.size()) {}

  Translations best(size_t count) {
    const uint32_t goal = chart_.items.size() - 1;
    for (uint32_t rank = 0; rank < count && reach(goal, rank); ++rank) {
      check_interrupt();
      out_.scores.push_back(lists_[goal]->found[rank].score);
      out_.features.resize(out_.features.size() + width_);
      out_.paths.emplace_back();
      write(goal, rank, &out_.features[rank * width_]);
      out_.offsets.push_back(out_.tokens.size());
    }
    out_.words = reader_.words();
    return std::move(out_);
  }

 private:
  struct Derivation {
    const Chart::Step* step;
    std::array<uint32_t, kMaxVariables> ranks;  // Among the derivations of each of the step's items.
    double score;
    int axis;  // As in search: the last one stepped along.
    Yield yield;

    bool operator<(const Derivation& other) const { return score < other.score; }
  };
  struct List {
    std::vector<Derivation> found, queue;
    std::optional<Derivation> popped;  // Its successors are not in the queue yet.
    KeyIndex yields;
  };

  // Finds the item's derivations up to this rank, and says whether it has so many.
  bool reach(uint32_t item, uint32_t rank) {
    if (!lists_[item]) {
      std::vector<Derivation>& queue = (lists_[item] = std::make_unique<List>())->queue;
      for (uint32_t step = chart_.items[item].first_step; step != Chart::kNone;
           step = chart_.steps[step].next)
        queue.push_back({&chart_.steps[step], {}, chart_.steps[step].score, 0, {}});
      std::make_heap(queue.begin(), queue.end());
    }
    List& list = *lists_[item];
    while (list.found.size() <= rank) {
      if (list.popped) push_successors(*std::exchange(list.popped, std::nullopt), list.queue);
      if (list.queue.empty()) return false;
      std::pop_heap(list.queue.begin(), list.queue.end());
      Derivation& next = list.popped.emplace(list.queue.back());
      list.queue.pop_back();
      next.yield = yield(next, item);
      if (list.yields.insert(next.yield.hash)) list.found.push_back(next);
    }
    return true;
  }

  void push_successors(const Derivation& popped, std::vector<Derivation>& queue) {
    for (int axis = popped.axis; axis < popped.step->arity(); ++axis) {
      const uint32_t item = popped.step->items[axis], rank = popped.ranks[axis] + 1;
      if (!reach(item, rank)) continue;
      Derivation& next = queue.emplace_back(popped);
      next.axis = axis, next.ranks[axis] = rank;
      next.score += lists_[item]->found[rank].score - lists_[item]->found[rank - 1].score;
      std::push_heap(queue.begin(), queue.end());
    }
  }

  Yield yield(const Derivation& derivation, uint32_t item) {
    Yield yield;
    for (uint32_t symbol : reader_.symbols(*derivation.step, item)) {
      if (target::is_variable(symbol)) {
        const uint32_t i = target::variable_index(symbol), child = derivation.step->items[i];
        reach(child, derivation.ranks[i]);
        yield.append(lists_[child]->found[derivation.ranks[i]].yield);
      } else {
        yield.append(Yield::of_word(symbol));
      }
    }
    return yield;
  }

  void write(uint32_t item, uint32_t rank, double* features) {
    const Derivation& derivation = lists_[item]->found[rank];
    const Chart::Step& step = *derivation.step;
    out_.paths.back().push_back(&step - chart_.steps.data());
    const std::vector<float>& own = reader_.values(step, item);
    for (size_t i = 0; i < width_; ++i) features[i] += own[i];
    for (uint32_t symbol : reader_.symbols(step, item)) {
      const uint32_t i = target::variable_index(symbol);
      if (target::is_variable(symbol))
        write(step.items[i], derivation.ranks[i], features);
      else
        out_.tokens.push_back(symbol);
    }
  }

  StepReader& reader_;
  const Chart& chart_;
  const size_t width_;
  std::vector<std::unique_ptr<List>> lists_;
  Translations out_;
};

}  // namespace

Translations best_translations(StepReader& reader, size_t count) { return KBest(reader).best(count); }

}  // namespace f2s
