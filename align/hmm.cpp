#include "align/hmm.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "f2s/native/vectorise.hpp"

namespace f2s::align {
namespace {

constexpr float kNull = 0.2f;      // The prior probability of choosing NULL.
constexpr float kDecay = 0.9f;     // A jump beyond kFar loses this factor for each further place.
constexpr float kFarShare = 0.2f;  // The share of all such jumps that is taken to go exactly kFar places.
constexpr double kSmoothing = 50;  // The weight of all words' jumps in those of one word, as a count.
constexpr float kFloor = 1e-15f;   // Added to forward probabilities, so that none becomes subnormal and slow.

constexpr int kLanes = 8;
typedef float Vector __attribute__((vector_size(4 * kLanes)));

// Rows that are read at an offset have this many zeros on each side.
constexpr int kMargin = kLanes;
static_assert(kMargin >= kFar);

inline Unaligned<8, float>& at(float* values) { return *reinterpret_cast<Unaligned<8, float>*>(values); }

inline float sum(const Vector& v) {
  return ((v[0] + v[4]) + (v[2] + v[6])) + ((v[1] + v[5]) + (v[3] + v[7]));
}

// Spreads `up` towards higher positions and `down` towards lower ones, fading at each place.
inline void spread(float* up, float* down, int size) {
  float rising = 0, falling = 0;
  for (int i = 0, k = size - 1; i < size; ++i, --k) {
    up[i] = rising = up[i] + kDecay * rising;
    down[k] = falling = down[k] + kDecay * falling;
  }
}

}  // namespace

void JumpCounts::operator+=(const JumpCounts& other) {
  for (int context = 0; context < kContexts; ++context)
    for (int word = 0; word < kClasses; ++word)
      for (int b = 0; b < kJumps; ++b) table[context][word][b] += other.table[context][word][b];
}

JumpModel::JumpModel() {
  for (int b = 0; b < kJumps; ++b) base[b] = 1 / (1 + std::abs(b - kFar - 0.5f));
  for (auto& context : factors)
    for (auto& word : context) word.fill(1);
}

JumpModel::JumpModel(const JumpCounts& counts) {
  std::array<double, kJumps> share;
  share.fill(1);
  for (const auto& word : counts.table[kCurrent])
    for (int b = 0; b < kJumps; ++b) share[b] += word[b] / JumpCounts::kOne;
  const double total = std::accumulate(share.begin(), share.end(), 0.0);
  for (int b = 0; b < kJumps; ++b) base[b] = share[b] /= total;
  base.front() *= kFarShare, base.back() *= kFarShare;
  for (int context = 0; context < kContexts; ++context)
    for (int word = 0; word < kClasses; ++word) {
      const auto& seen = counts.table[context][word];
      const double all = std::accumulate(seen.begin(), seen.end(), 0.0) / JumpCounts::kOne;
      for (int b = 0; b < kJumps; ++b)
        factors[context][word][b] = (seen[b] / JumpCounts::kOne / share[b] + kSmoothing) / (all + kSmoothing);
    }
}

void ForwardBackward::prepare(const JumpModel& model, const Classes& choosers, const Classes& chosen,
                              const Choices& choices) {
  positions_ = chosen.size() + 2, steps_ = choosers.size() + 1;
  width_ = (positions_ + kLanes - 1) / kLanes * kLanes;
  // How much of each jump lands inside the sentence.
  work_.reset(3, width_ + 2 * kMargin);
  float *inside = work_[0] + kMargin, *behind = work_[1] + kMargin, *ahead = work_[2] + kMargin;
  for (float* row : {inside, behind, ahead}) std::fill(row + 1, row + positions_, 1);
  spread(behind, ahead, positions_);
  leaving_.reset(kJumps, width_);
  for (int i = 0; i + 1 < positions_; ++i) {
    const auto& factors = model.factors[kLeft][i == 0 ? kEdgeClass : chosen[i - 1]];
    float total = 0;
    for (int b = 0; b < kJumps; ++b)
      total += model.base[b] * factors[b] *
               (b == 0            ? behind
                : b == kJumps - 1 ? ahead
                                  : inside)[i + b - kFar];
    for (int b = 0; b < kJumps; ++b) leaving_[b][i] = (1 - kNull) * model.base[b] * factors[b] / total;
  }
  stepping_.reset(steps_, kJumps);
  emission_.reset(steps_, width_);
  null_.assign(steps_, 0);
  for (int t = 0; t < steps_; ++t) {
    const bool last = t + 1 == steps_;
    const auto& previous = model.factors[kPrevious][t == 0 ? kEdgeClass : choosers[t - 1]];
    const auto& current = model.factors[kCurrent][last ? kEdgeClass : choosers[t]];
    for (int b = 0; b < kJumps; ++b) stepping_[t][b] = previous[b] * current[b];
    if (last) break;
    std::copy_n(choices.word[t], chosen.size(), emission_[t] + 1);
    null_[t] = kNull * choices.null[t];
  }
  emission_[steps_ - 1][positions_ - 1] = 1;
}

F2S_VECTORISED void ForwardBackward::forward() {
  linked_.reset(steps_, width_);
  before_.reset(steps_ + 1, width_);
  scale_.resize(steps_);
  work_.reset(kJumps, width_ + 2 * kMargin);
  const int width = width_, stride = work_.columns();
  float *const jumping = work_[0] + kMargin, *const leaving = leaving_[0];
  before_[0][0] = 1;
  for (int t = 0; t < steps_; ++t) {
    float *before = before_[t], *after = before_[t + 1], *linked = linked_[t], *emission = emission_[t];
    const float *stepping = stepping_[t], null = null_[t];
    for (int i = 0; i < width; i += kLanes) {
      const Vector here = at(before + i).value;
      for (int b = 0; b < kJumps; ++b)
        at(jumping + b * stride + i).value = here * at(leaving + b * width + i).value;
    }
    spread(jumping + (kJumps - 1) * stride, jumping, positions_);
    Vector total{};
    for (int i = 0; i < width; i += kLanes) {
      Vector arriving{};
      for (int b = 0; b < kJumps; ++b)
        arriving += stepping[b] * at(jumping + b * stride + i - (b - kFar)).value;
      at(linked + i).value = arriving * at(emission + i).value;
      total += at(after + i).value = at(linked + i).value + null * at(before + i).value;
    }
    const float scale = scale_[t] = 1 / sum(total);
    for (int i = 0; i < width; i += kLanes) at(after + i).value = scale * at(after + i).value + kFloor;
  }
}

F2S_VECTORISED void ForwardBackward::backward(Choices& choices) {
  leaving_counts_.reset(kJumps, width_);
  stepping_counts_.reset(steps_, kJumps);
  work_.reset(4, width_ + 2 * kMargin);
  const int width = width_;
  float *const future = work_[0], *const near = work_[1] + kMargin;
  float *const behind = work_[2] + kMargin, *const ahead = work_[3] + kMargin;
  float *const leaving = leaving_[0], *const leaving_counts = leaving_counts_[0];
  future[positions_ - 1] = 1;
  for (int t = steps_ - 1; t >= 0; --t) {
    float *before = before_[t], *linked = linked_[t], *emission = emission_[t];
    const float *stepping = stepping_[t], null = null_[t], scale = scale_[t];
    Vector stayed{};
    for (int i = 0; i < width; i += kLanes) {
      const Vector scaled = scale * at(future + i).value;
      at(linked + i).value *= scaled;
      at(near + i).value = at(behind + i).value = at(ahead + i).value = scaled * at(emission + i).value;
      at(future + i).value = null * scaled;
      stayed += null * scaled * at(before + i).value;
    }
    if (t + 1 < steps_) {
      std::copy_n(linked + 1, positions_ - 2, choices.word[t]);
      choices.null[t] = sum(stayed);
    }
    spread(behind, ahead, positions_);
    Vector taken[kJumps] = {};
    for (int i = 0; i < width; i += kLanes) {
      const Vector here = at(before + i).value;
      Vector total = at(future + i).value + kFloor;
#pragma GCC unroll 32
      for (int b = 0; b < kJumps; ++b) {
        float* landing = b == 0 ? behind : b == kJumps - 1 ? ahead : near;
        const Vector onward =
            stepping[b] * at(leaving + b * width + i).value * at(landing + i + b - kFar).value;
        total += onward;
        taken[b] += here * onward;
        at(leaving_counts + b * width + i).value += here * onward;
      }
      at(future + i).value = total;
    }
    for (int b = 0; b < kJumps; ++b) stepping_counts_[t][b] = sum(taken[b]);
  }
}

void ForwardBackward::run(const JumpModel& model, const Classes& choosers, const Classes& chosen,
                          Choices& choices, JumpCounts& counts) {
  prepare(model, choosers, chosen, choices);
  forward();
  backward(choices);
  for (int i = 0; i + 1 < positions_; ++i) {
    auto& left = counts.table[kLeft][i == 0 ? kEdgeClass : chosen[i - 1]];
    for (int b = 0; b < kJumps; ++b) left[b] += int64_t(leaving_counts_[b][i] * JumpCounts::kOne);
  }
  for (int t = 0; t < steps_; ++t) {
    auto& previous = counts.table[kPrevious][t == 0 ? kEdgeClass : choosers[t - 1]];
    auto& current = counts.table[kCurrent][t + 1 == steps_ ? kEdgeClass : choosers[t]];
    for (int b = 0; b < kJumps; ++b) {
      const int64_t count = stepping_counts_[t][b] * JumpCounts::kOne;
      previous[b] += count, current[b] += count;
    }
  }
}

}  // namespace f2s::align
