#include "rerank/matrix.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <stdexcept>

#include "f2s/native/vectorise.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace f2s {
namespace {

constexpr size_t kPanel = 64, kBlock = 96, kChunk = 1024;  // Outputs, rows and outputs that stay in cache.

template <int L, class T = float>
using Lanes = typename Unaligned<L, T>::Lanes;
template <int L, class T>
Unaligned<L, T>& lanes_at(const T* memory) {
  return *reinterpret_cast<Unaligned<L, T>*>(const_cast<T*>(memory));
}

// A unit adds four products of an unsigned and a signed byte to each lane. Its registers hold a tile of sums.
#ifdef __x86_64__
struct Vnni {
  static constexpr int kLanes = 16, kRows = 6, kVectors = 4;
  [[gnu::target("avx512f,avx512bw,avx512vnni")]] static void add(Lanes<16, int>& sums, int quad,
                                                                 const int8_t* weights) {
    sums = Lanes<16, int>(
        _mm512_dpbusd_epi32(__m512i(sums), _mm512_set1_epi32(quad), _mm512_load_si512(weights)));
  }
  template <class Work>
  [[gnu::target("avx512f,avx512bw,avx512vnni"), gnu::flatten]] static void run(Work& work) {
    work(Vnni());
  }
};

struct Avx2 {  // It adds pairs in 16 bits, so weights may have only 7.
  static constexpr int kLanes = 8, kRows = 4, kVectors = 2;
  [[gnu::target("avx2,fma")]] static void add(Lanes<8, int>& sums, int quad, const int8_t* weights) {
    const __m256i pairs =
        _mm256_maddubs_epi16(_mm256_set1_epi32(quad), _mm256_load_si256((const __m256i*)weights));
    sums += Lanes<8, int>(_mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
  }
  template <class Work>
  [[gnu::target("avx2,fma"), gnu::flatten]] static void run(Work& work) {
    work(Avx2());
  }
};
#endif

template <class Work>
void with_unit([[maybe_unused]] int level, [[maybe_unused]] Work work) {
#ifdef __x86_64__
  level == 2 ? Vnni::run(work) : Avx2::run(work);
#endif
}

template <int L>
std::pair<float, float> range_of(const float* values, size_t size) {
  Lanes<L> lows = Lanes<L>{} + values[0], highs = lows;
  size_t at = 0;
  for (; at + L <= size; at += L) {
    const Lanes<L> own = lanes_at<L>(values + at).value;
    lows = own < lows ? own : lows, highs = own > highs ? own : highs;
  }
  float low = lows[0], high = highs[0];
  for (int lane = 1; lane < L; ++lane) low = std::min(low, lows[lane]), high = std::max(high, highs[lane]);
  for (; at < size; ++at) low = std::min(low, values[at]), high = std::max(high, values[at]);
  return {low, high};
}

// The log of the sum of exponentials, to 5 digits. There must be whole vectors.
template <int L>
float log_sum(const float* values, size_t size) {
  const float high = range_of<L>(values, size).second;
  Lanes<L> sums{};
  for (size_t at = 0; at < size; at += L) {
    Lanes<L> power = (lanes_at<L>(values + at).value - high) * 1.442695f;
    power = power < -100 ? Lanes<L>{} - 100 : power;
    const auto whole = __builtin_convertvector(power - 0.5f, Lanes<L, int>);
    const Lanes<L> x = power - __builtin_convertvector(whole, Lanes<L>);
    const Lanes<L> rest = 1 + x * (0.6931368f + x * (0.2402248f + x * (0.0558383f + x * 0.0096664f)));
    sums += Lanes<L>(Lanes<L, int>(rest) + whole * (1 << 23));
  }
  float sum = 0;
  for (int lane = 0; lane < L; ++lane) sum += sums[lane];
  return high + std::log(sum);
}

}  // namespace

// A row's inputs are low + step * byte.
struct EightBitMatrix::Rows {
  std::vector<int32_t> quads;
  std::vector<float> lows, steps;

  template <int L>
  Rows(LaneCount<L>, Span<float> states, size_t inputs) {
    const size_t count = states.size() / inputs, width = (inputs + 3) / 4;
    quads.resize(count * width), lows.resize(count), steps.resize(count);
    for (size_t row = 0; row < count; ++row) {
      const float* __restrict own = &states[row * inputs];
      uint8_t* __restrict bytes = reinterpret_cast<uint8_t*>(&quads[row * width]);
      const auto [low, high] = range_of<L>(own, inputs);
      const float scale = 255 / std::max(high - low, 1e-20f);
      for (size_t at = 0; at < inputs; ++at) bytes[at] = int((own[at] - low) * scale + 0.5f);
      lows[row] = low, steps[row] = 1 / scale;
    }
  }
};

int EightBitMatrix::best_level() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw")) return 2;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return 1;
#endif
  return 0;
}

EightBitMatrix::EightBitMatrix(Span<float> weights, Span<float> bias, int level)
    : level_(level), outputs_(bias.size()) {
  if (level < 1 || level > best_level()) throw std::invalid_argument("this processor lacks those products");
  if (weights.empty() || bias.empty() || weights.size() % outputs_)
    throw std::invalid_argument("expected a row of weights for each bias");
  inputs_ = weights.size() / outputs_, quads_ = (inputs_ + 3) / 4;
  const size_t padded = (outputs_ + kPanel - 1) / kPanel * kPanel;
  panels_.resize(padded / 16 * quads_), scales_.resize(padded), sums_.resize(padded);
  bias_.assign(bias.begin(), bias.end()), bias_.resize(padded);
  for (size_t output = 0; output < outputs_; ++output) {
    const float* own = &weights[output * inputs_];
    const auto [low, high] = range_of<4>(own, inputs_);
    const float scale = scales_[output] = std::max({-low, high, 1e-20f}) / (level == 2 ? 127 : 63);
    for (size_t at = 0; at < inputs_; ++at) {
      Line& line = panels_[(output / kPanel * quads_ + at / 4) * 4 + output % kPanel / 16];
      sums_[output] += scale * (line.bytes[output % 16][at % 4] = std::lrint(own[at] / scale));
    }
  }
}

// Writes the outputs from `first` to `end`, which are at the bounds of panels, for these rows.
template <class Unit>
void EightBitMatrix::multiply(const Rows& states, Span<uint32_t> rows, size_t first, size_t end, float* out,
                              size_t stride) const {
  constexpr int L = Unit::kLanes, R = Unit::kRows, V = Unit::kVectors;
  for (size_t output = first; output < end; output += L * V) {
    for (size_t top = 0; top < rows.size(); top += R) {
      const int32_t* quads[R];
      for (int r = 0; r < R; ++r) quads[r] = &states.quads[rows[std::min(top + r, rows.size() - 1)] * quads_];
      const int8_t* weights =
          reinterpret_cast<const int8_t*>(&panels_[output / kPanel * quads_ * 4]) + output % kPanel * 4;
      Lanes<L, int> tile[R][V] = {};
      for (size_t at = 0; at < quads_; ++at, weights += 4 * kPanel)
#pragma GCC unroll 24
        for (int i = 0; i < R * V; ++i)
          Unit::add(tile[i / V][i % V], quads[i / V][at], weights + i % V * 4 * L);
#pragma GCC unroll 24
      for (int i = 0; i < R * V; ++i) {
        const size_t place = std::min(top + i / V, rows.size() - 1), at = output + i % V * L;
        const Lanes<L> sums = __builtin_convertvector(tile[i / V][i % V], Lanes<L>);
        lanes_at<L>(out + place * stride + at - first).value =
            sums * states.steps[rows[place]] * lanes_at<L>(&scales_[at]).value +
            (states.lows[rows[place]] * lanes_at<L>(&sums_[at]).value + lanes_at<L>(&bias_[at]).value);
      }
    }
  }
}

void EightBitMatrix::times(Span<float> states, float* out) const {
  with_unit(level_, [&](auto unit) {
    uint32_t rows[kBlock];
    std::iota(rows, rows + kBlock, 0);
    const size_t whole = outputs_ / kPanel * kPanel, count = states.size() / inputs_;
    std::vector<float> rest(whole < outputs_ ? kBlock * kPanel : 0);
    for (size_t top = 0; top < count; top += kBlock, out += kBlock * outputs_) {
      const size_t size = std::min(kBlock, count - top);
      const Rows own(LaneCount<decltype(unit)::kLanes>(), {&states[top * inputs_], size * inputs_}, inputs_);
      multiply<decltype(unit)>(own, {rows, size}, 0, whole, out, outputs_);
      if (rest.empty()) continue;
      multiply<decltype(unit)>(own, {rows, size}, whole, whole + kPanel, rest.data(), kPanel);
      for (size_t row = 0; row < size; ++row)
        std::copy_n(&rest[row * kPanel], outputs_ - whole, out + row * outputs_ + whole);
    }
  });
}

// `asked` has a row and a place in `words` and `out`, in order. The class is from `first` to `end`.
template <class Unit>
void EightBitMatrix::within_class(const Rows& states, Span<uint64_t> asked, Span<int64_t> words, size_t first,
                                  size_t end, float* out) const {
  thread_local std::vector<float> logits(kBlock * kChunk);
  std::vector<uint32_t> rows, starts;
  for (size_t next = 0; next < asked.size(); rows.clear(), starts.clear()) {
    for (; next < asked.size(); ++next) {
      if (!rows.empty() && rows.back() == asked[next] >> 32) continue;
      if (rows.size() == kBlock) break;
      rows.push_back(asked[next] >> 32), starts.push_back(next);
    }
    starts.push_back(next);
    std::vector<float> totals(rows.size(), -INFINITY);
    for (size_t left = first / kPanel * kPanel; left < end; left += kChunk) {
      const size_t size = std::min(kChunk, (end - left + kPanel - 1) / kPanel * kPanel);
      multiply<Unit>(states, rows, left, left + size, logits.data(), size);
      for (size_t row = 0; row < rows.size(); ++row) {
        float* own = &logits[row * size];
        std::fill(own, own + (std::max(first, left) - left), -INFINITY);
        std::fill(own + std::min(end - left, size), own + size, -INFINITY);
        const float part = log_sum<Unit::kLanes>(own, size), before = totals[row];
        totals[row] =
            left <= first ? part : std::max(part, before) + std::log1p(std::exp(-std::abs(part - before)));
        for (uint32_t at = starts[row]; at < starts[row + 1]; ++at)
          if (const size_t word = words[uint32_t(asked[at])] - left; word < size)
            out[uint32_t(asked[at])] = own[word];
      }
    }
    for (size_t row = 0; row < rows.size(); ++row)
      for (uint32_t at = starts[row]; at < starts[row + 1]; ++at) out[uint32_t(asked[at])] -= totals[row];
  }
}

std::vector<float> EightBitMatrix::log_softmax(Span<float> states, Span<int64_t> rows, Span<int64_t> words,
                                               Span<int64_t> bounds) const {
  if (rows.size() != words.size() || bounds.size() < 2 || bounds[0] ||
      size_t(bounds[bounds.size() - 1]) != outputs_ || !std::is_sorted(bounds.begin(), bounds.end()))
    throw std::invalid_argument("expected a word for each row, and bounds from 0 to the number of outputs");
  std::vector<std::vector<uint64_t>> classes(bounds.size() - 1);
  for (size_t at = 0; at < rows.size(); ++at) {
    if (size_t(rows[at]) >= states.size() / inputs_ || size_t(words[at]) >= outputs_)
      throw std::out_of_range("there is no such row or word");
    classes[std::upper_bound(bounds.begin(), bounds.end(), words[at]) - bounds.begin() - 1].push_back(
        pack(rows[at], at));
  }
  std::vector<float> out(rows.size());
  with_unit(level_, [&](auto unit) {
    const Rows own(LaneCount<decltype(unit)::kLanes>(), states, inputs_);
    for (size_t at = 0; at < classes.size(); ++at) {
      if (bounds[at + 1] - bounds[at] < 2) continue;
      std::sort(classes[at].begin(), classes[at].end());
      within_class<decltype(unit)>(own, classes[at], words, bounds[at], bounds[at + 1], out.data());
    }
  });
  return out;
}

}  // namespace f2s
