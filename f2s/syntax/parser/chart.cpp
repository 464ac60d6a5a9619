#include "f2s/syntax/parser/chart.hpp"

namespace f2s::syntax {
namespace {

// Split points handled together, so that each pair's sum is loaded and stored less often.
constexpr int kSplits = 4;
// A symbol is dropped from a span if its posterior is below this many times the threshold for edges.
constexpr float kItemMargin = 3;
// Bounds the memory of the later passes, whatever the threshold.
constexpr size_t kMaxEdges = 4'000'000;

template <int L, class T>
F2S_INLINE Unaligned<L, T>& spans(T* memory) {
  return *reinterpret_cast<Unaligned<L, T>*>(memory);
}
template <int L>
F2S_INLINE const Unaligned<L, int>& spans(const int* memory) {
  return *reinterpret_cast<const Unaligned<L, int>*>(memory);
}
// The start of a buffer, which is aligned.
template <int L>
F2S_INLINE typename Register<L>::Type& lanes(float* memory) {
  return *reinterpret_cast<typename Register<L>::Type*>(memory);
}

}  // namespace

// Applies unary rules to by_symbol_, and stores it in the chart, rescaled to sum to about 1.
template <int L>
F2S_INLINE void Chart::store_inside(const Block& block) {
  using Lanes = typename Register<L>::Type;
  Lanes* const scores = &lanes<L>(by_symbol_.data());
  for (const auto& unary : used_.unaries(block.width))
    scores[unary.parent] += unary.probability * scores[unary.below];
  Lanes sum{}, scale{};
  for (const int symbol : used_.symbols(block.width)) sum += scores[symbol];
  int* const exponents = exponents_at(block.width, block.start);
  for (int lane = 0; !brackets_.empty() && lane < L; ++lane)
    if (crosses(brackets_, block.start + lane, block.start + lane + block.width)) sum[lane] = 0;
  for (int lane = 0; lane < L; ++lane) {
    const bool is_zero = !(sum[lane] > kTiny);
    scale[lane] = is_zero ? 0 : power_of_two(-exponent_of(sum[lane]));
    exponents[lane] = is_zero ? kZeroExponent : block.exponents[lane] + exponent_of(sum[lane]);
  }
  const size_t first = index(block.width, 0, block.start), step = stride(block.width);
  float *const inside = &inside_[first], *const outside = &outside_[first];
  for (const int symbol : used_.symbols(block.width)) {
    spans<L>(inside + symbol * step).value = scale * scores[symbol];
    spans<L>(outside + symbol * step).value = Lanes{};
  }
}

// Visits N split points with one group of pairs. Inside, adds the products of the parts to by_pair_.
// Outside, passes the scores in by_pair_ down to the parts.
template <int L, Chart::Direction direction, int N>
F2S_INLINE void Chart::visit(const Block& block, const PairGroup& group, int first_split) {
  using Lanes = typename Register<L>::Type;
  float *const inside = inside_.data(), *const outside = outside_.data();
  Lanes* const by_pair = &lanes<L>(by_pair_.data());
  Lanes *const right = &lanes<L>(right_inside_.data()), *const to_right = &lanes<L>(right_outside_.data());
  const int* const slots = used_.right_slots.data();
  size_t left_at[N], left_step[N], right_at[N], right_step[N];
  Lanes scales[N];
  for (int i = 0; i < N; ++i) {
    const int split = first_split + i, rest = block.width - split;
    left_at[i] = index(split, 0, block.start), left_step[i] = stride(split);
    right_at[i] = index(rest, 0, block.start + split), right_step[i] = stride(rest);
    const auto biased = spans<L>(exponents_at(split, block.start)).value +
                        spans<L>(exponents_at(rest, block.start + split)).value -
                        spans<L>(block.exponents).value + 127;
    // A power of two, or 0 where that is out of a float's range.
    scales[i] = Lanes((biased & ~(biased >> 31) & ((biased - 255) >> 31)) << 23);
  }
  size_t slot = 0;
  for (const int symbol : group.rights)
    for (int i = 0; i < N; ++i) right[slot++] = spans<L>(inside + right_at[i] + symbol * right_step[i]).value;

  for (const auto [symbol, first_pair, end_pair] : group.lefts) {
    Lanes left[N], to_left[N] = {};
    for (int i = 0; i < N; ++i)
      left[i] = scales[i] * spans<L>(inside + left_at[i] + symbol * left_step[i]).value;
    for (int pair = first_pair; pair < end_pair; ++pair) {
      const size_t at = size_t(slots[pair]) * N;
      Lanes score = by_pair[pair];
      for (int i = 0; i < N; ++i) {
        if (direction == kInside) score += left[i] * right[at + i];
        if (direction == kOutside) to_left[i] += score * right[at + i], to_right[at + i] += score * left[i];
      }
      if (direction == kInside) by_pair[pair] = score;
    }
    if (direction == kOutside)
      for (int i = 0; i < N; ++i)
        spans<L>(outside + left_at[i] + symbol * left_step[i]).value += scales[i] * to_left[i];
  }
  if (direction == kInside) return;
  slot = 0;
  for (const int symbol : group.rights) {
    for (int i = 0; i < N; ++i, ++slot) {
      spans<L>(outside + right_at[i] + symbol * right_step[i]).value += to_right[slot];
      to_right[slot] = Lanes{};
    }
  }
}

template <int L, Chart::Direction direction>
F2S_INLINE void Chart::visit_splits(const Block& block) {
  if (block.width == 2) visit<L, direction, 1>(block, used_.groups[0][0], 1);
  visit<L, direction, 1>(block, used_.groups[0][1], 1);
  visit<L, direction, 1>(block, used_.groups[1][0], block.width - 1);
  int split = 1;
  for (; split + kSplits <= block.width; split += kSplits)
    visit<L, direction, kSplits>(block, used_.groups[1][1], split);
  if (split + 2 <= block.width) visit<L, direction, 2>(block, used_.groups[1][1], split), split += 2;
  if (split < block.width) visit<L, direction, 1>(block, used_.groups[1][1], split);
}

template <int L>
F2S_INLINE void Chart::run_inside() {
  using Lanes = typename Register<L>::Type;
  Lanes *const sums = &lanes<L>(by_pair_.data()), *const scores = &lanes<L>(by_symbol_.data());
  const SentenceGrammar::Use* const uses = used_.uses.data();
  int top[L] = {};
  for (int start = 0; start < length_; start += L) {
    for (const int symbol : used_.symbols(1))
      scores[symbol] = spans<L>(&inside_[index(1, symbol, start)]).value;
    store_inside<L>({1, start, top});
  }
  for (int width = 2; width <= length_; ++width) {
    for (int start = 0; start + width <= length_; start += L) {
      std::fill_n(top, L, kZeroExponent / 2);
      for (int split = 1; split < width; ++split) {
        const int *first = exponents_at(split, start), *second = exponents_at(width - split, start + split);
        for (int lane = 0; lane < L; ++lane) top[lane] = std::max(top[lane], first[lane] + second[lane]);
      }
      std::fill_n(by_pair_.data(), used_.right_slots.size() * L, 0.f);
      visit_splits<L, kInside>({width, start, top});
      for (const int symbol : used_.symbols(width)) scores[symbol] = Lanes{};
      for (auto [symbol, use, end] : used_.parents) {
        Lanes even{}, odd{};  // Two sums, so that one addition need not wait for the last.
        for (; use + 1 < end; use += 2) {
          even += uses[use].probability * sums[uses[use].pair];
          odd += uses[use + 1].probability * sums[uses[use + 1].pair];
        }
        if (use < end) even += uses[use].probability * sums[uses[use].pair];
        scores[symbol] = even + odd;
      }
      store_inside<L>({width, start, top});
    }
  }
}

template <int L>
F2S_INLINE void Chart::run_outside() {
  using Lanes = typename Register<L>::Type;
  Lanes *const above = &lanes<L>(by_pair_.data()), *const scores = &lanes<L>(by_symbol_.data());
  const SentenceGrammar::Use* const uses = used_.uses.data();
  for (int width = length_; width >= 1; --width) {
    for (int start = 0; start + width <= length_; start += L) {
      const size_t first = index(width, 0, start), step = stride(width);
      float *const inside = &inside_[first], *const outside = &outside_[first];
      for (const int symbol : used_.symbols(width)) scores[symbol] = spans<L>(outside + symbol * step).value;
      for (auto unary = used_.unaries(width).rbegin(); unary != used_.unaries(width).rend(); ++unary)
        scores[unary->below] += unary->probability * scores[unary->parent];
      for (const int symbol : used_.symbols(width)) {
        // Nothing bounds the outside score of an impossible item, so it could overflow.
        scores[symbol] = spans<L>(inside + symbol * step).value > kTiny ? scores[symbol] : Lanes{};
        spans<L>(outside + symbol * step).value = scores[symbol];
      }
      if (width == 1) continue;
      std::fill_n(by_pair_.data(), used_.right_slots.size() * L, 0.f);
      for (const auto [symbol, first_use, end_use] : used_.parents) {
        const Lanes score = scores[symbol];
        for (int use = first_use; use < end_use; ++use)
          above[uses[use].pair] += uses[use].probability * score;
      }
      visit_splits<L, kOutside>({width, start, exponents_at(width, start)});
    }
  }
}

bool Chart::fill(const std::vector<float>& word_scores, const Brackets& brackets) {
  brackets_ = brackets;
  const int symbols = grammar_.symbols, root = symbols - 1;
  length_ = word_scores.size() / symbols;
  if (length_ > 1 && !grammar_.is_wide[root]) return false;
  used_.select(grammar_, word_scores);
  offsets_.assign(2, 0);
  for (int width = 1; width <= length_; ++width) offsets_.push_back(index(width, symbols, 0));
  // A block's last lanes may lie past the sentence, and read the scores of other spans. Those lanes have
  // kZeroExponent, so whatever they read is multiplied by 0.
  for (Floats* table : {&inside_, &outside_}) grow(*table, offsets_.back() + kMaxLanes);
  exponents_.assign(length_ * (length_ + 2 * kMaxLanes), kZeroExponent);
  grow(by_pair_, (used_.right_slots.size() + 1) * kMaxLanes);
  for (Floats* table : {&by_symbol_, &right_inside_}) grow(*table, symbols * kSplits * kMaxLanes);
  right_outside_.resize(symbols * kSplits * kMaxLanes);

  std::fill_n(inside_.begin(), offsets_[2], 0.f);
  for (int word = 0; word < length_; ++word)
    for (const int symbol : used_.symbols(1))
      inside_[index(1, symbol, word)] = word_scores[word * symbols + symbol];
  with_widest_registers([&](auto lanes) { run_inside<lanes>(); });
  const float total = inside_[index(length_, root, 0)];
  if (!(total > kTiny)) return false;
  outside_[index(length_, root, 0)] = 1 / total;
  with_widest_registers([&](auto lanes) { run_outside<lanes>(); });
  return true;
}

// Fills candidates_, and returns how many there are. Here and in harvest(), a result is written first and
// then counted or not, because a branch would be mispredicted too often.
size_t Chart::list_candidates(int width, int start) {
  const int exponent = cell(width, start).exponent;
  size_t count = 0;
  for (int split = 1; split < width; ++split) {
    const Cell first = cell(split, start), second = cell(width - split, start + split);
    const size_t most = (first.end - first.first) * (second.end - second.first);
    if (most == 0) continue;
    grow(candidates_, count + most);
    const float scale = power_of_two(first.exponent + second.exponent - exponent);
    for (int l = first.first; l < first.end; ++l) {
      const Kept left = kept_[l];
      const int* const pairs = &grammar_.pair_table[left.symbol * grammar_.symbols];
      for (int r = second.first; r < second.end; ++r) {
        const Kept right = kept_[r];
        const int pair = pairs[right.symbol];
        candidates_[count] = {pair, left.item, right.item, scale * left.inside * right.inside};
        count += pair != kNone;
      }
    }
  }
  return count;
}

bool Chart::harvest(const std::vector<float>& word_scores, float threshold, Hypergraph& graph) {
  const int symbols = grammar_.symbols;
  threshold = std::max(threshold, kTiny);
  graph.clear(), kept_.clear();
  cells_.resize(length_ * length_);
  std::vector<int> heads(symbols);
  for (int width = 1; width <= length_; ++width) {
    for (int start = 0; start + width <= length_; ++start) {
      Cell& here = cell(width, start) = {int(kept_.size()), int(kept_.size()), *exponents_at(width, start)};
      const size_t first = index(width, 0, start), step = stride(width);
      const float *const inside = &inside_[first], *const outside = &outside_[first];
      int head_count = 0;
      for (const int symbol : used_.symbols(width)) {
        heads[head_count] = symbol;
        head_count += inside[symbol * step] * outside[symbol * step] >= kItemMargin * threshold;
      }
      if (head_count == 0) continue;
      if (graph.edges.size() > kMaxEdges) return false;
      const size_t candidates = list_candidates(width, start);
      grow(edges_, candidates + symbols + 1);
      for (int h = 0; h < head_count; ++h) {
        const int head = heads[h];
        const float above = outside[head * step];
        Hypergraph::Edge* next = edges_.data();
        const auto offer = [&](CoarseGrammar::Choice choice, int left, int right, float below) {
          const float posterior = above * choice.probability * below;
          *next = {choice.rule, left, right, posterior};
          next += posterior >= threshold;
        };
        const CoarseGrammar::Choice* const binaries =
            grammar_.binary_table.data() + head * grammar_.pairs.size();
        for (const Candidate *parts = candidates_.data(), *end = parts + candidates; parts != end; ++parts)
          offer(binaries[parts->pair], parts->left, parts->right, parts->inside);
        for (int k = here.first; k < here.end; ++k)
          offer(grammar_.unary_table[head * symbols + kept_[k].symbol], kept_[k].item, Hypergraph::kUnit,
                kept_[k].inside);
        if (const int score = start * symbols + head; width == 1)
          offer({kNone, word_scores[score]}, score, Hypergraph::kUnit, power_of_two(-here.exponent));
        if (next == edges_.data()) continue;
        graph.edges.insert(graph.edges.end(), edges_.data(), next);
        kept_.push_back({head, graph.add_item(head), inside[head * step]});
        ++here.end;
      }
    }
  }
  const Cell& top = cell(length_, 0);
  return top.first != top.end && kept_.back().symbol == symbols - 1;
}

}  // namespace f2s::syntax
