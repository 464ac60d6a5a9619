#include "align/supervised/network.hpp"

#include <cmath>
#include <random>

#include "f2s/native/error.hpp"
#include "f2s/native/parallel.hpp"
#include "f2s/native/vectorise.hpp"

namespace f2s::supervised {
namespace {

constexpr int kFirst = 32, kSecond = 16;  // The hidden layers' sizes.
constexpr float kNegligible = 0.002;      // An error this small is not worth a step.

// Where each part of the weights starts. An input has a row of weights, one for each unit of the next layer.
constexpr size_t kValueRows = 0, kFirstBias = kValueRows + kValues * kFirst;
constexpr size_t kFirstRows = kFirstBias + kFirst, kSecondBias = kFirstRows + kFirst * kSecond;
constexpr size_t kOutputRow = kSecondBias + kSecond, kKeyRows = kOutputRow + kSecond;

// The numbers of a candidate's keys, without those that the network lacks.
struct Rows {
  void add(uint32_t key) { keys[size] = key, size += key != KeyIndex::kMissing; }

  std::array<uint32_t, kKeys> keys;
  int size = 0;
};

Rows find_rows(const KeyIndex& index, const Candidate& candidate) {
  Rows rows;
  for (uint64_t key : candidate.keys) rows.add(index.find(key));
  return rows;
}

struct Activations {
  float first[kFirst], second[kSecond], probability;
};

// Eight floats, at any address. The compiler maps them to the vectors that it has.
using Lanes [[gnu::vector_size(32), gnu::aligned(4), gnu::may_alias]] = float;

template <int kSize>
[[gnu::always_inline]] inline void add_scaled(float* to, const float* from, float scale) {
  for (int k = 0; k < kSize; k += 8)
    *reinterpret_cast<Lanes*>(to + k) += scale * *reinterpret_cast<const Lanes*>(from + k);
}

// Adds up kRows scaled rows and a bias, and sets what is negative to 0. Four sums run at once.
template <int kRows, int kSize>
[[gnu::always_inline]] inline void layer(const float* inputs, const float* rows, const float* bias,
                                         float* out) {
  static_assert(kRows % 4 == 0);
  float sums[4][kSize] = {};
  for (int row = 0; row < kRows; row += 4)
    for (int k = 0; k < 4; ++k) add_scaled<kSize>(sums[k], rows + (row + k) * kSize, inputs[row + k]);
  for (int k = 0; k < kSize; ++k)
    out[k] = std::max(0.0f, bias[k] + sums[0][k] + sums[1][k] + sums[2][k] + sums[3][k]);
}

F2S_VECTORISED Activations forward(const float* weights, const float* values, const Rows& rows) {
  float bias[kFirst] = {}, score = 0;
  add_scaled<kFirst>(bias, weights + kFirstBias, 1);
  for (int r = 0; r < rows.size; ++r) add_scaled<kFirst>(bias, weights + kKeyRows + rows.keys[r] * kFirst, 1);
  Activations out;
  layer<kValues, kFirst>(values, weights + kValueRows, bias, out.first);
  layer<kFirst, kSecond>(out.first, weights + kFirstRows, weights + kSecondBias, out.second);
  for (int k = 0; k < kSecond; ++k) score += out.second[k] * weights[kOutputRow + k];
  out.probability = 1 / (1 + std::exp(-score));
  return out;
}

// Adds `step` times the gradient of the score.
F2S_VECTORISED void backward(float* weights, const float* values, const Rows& rows, const Activations& seen,
                             float step) {
  float first[kFirst] = {}, second[kSecond];
  for (int k = 0; k < kSecond; ++k) second[k] = seen.second[k] > 0 ? step * weights[kOutputRow + k] : 0;
  add_scaled<kSecond>(weights + kOutputRow, seen.second, step);
  add_scaled<kSecond>(weights + kSecondBias, second, 1);
  for (int k = 0; k < kFirst; ++k) {
    if (seen.first[k] == 0) continue;
    float* row = weights + kFirstRows + k * kSecond;
    for (int m = 0; m < kSecond; ++m) first[k] += row[m] * second[m];
    add_scaled<kSecond>(row, second, seen.first[k]);
  }
  add_scaled<kFirst>(weights + kFirstBias, first, 1);
  for (int v = 0; v < kValues; ++v) add_scaled<kFirst>(weights + kValueRows + v * kFirst, first, values[v]);
  for (int r = 0; r < rows.size; ++r)
    add_scaled<kFirst>(weights + kKeyRows + rows.keys[r] * kFirst, first, 1);
}

std::vector<uint64_t> frequent_keys(const std::vector<const TrainingSample*>& samples, int min_pairs) {
  struct Count {
    int pairs = 0;
    const TrainingSample* last = nullptr;
  };
  KeyIndex index;
  std::vector<Count> counts;
  std::vector<uint64_t> keys;
  for (const TrainingSample* sample : samples)
    for (const Candidate& candidate : sample->candidates)
      for (uint64_t key : candidate.keys) {
        const uint32_t id = index.add(key);
        Count& count = id < counts.size() ? counts[id] : counts.emplace_back();
        if (count.last != sample && ++count.pairs == min_pairs) keys.push_back(key);
        count.last = sample;
      }
  return keys;
}

// The standard distributions, and std::shuffle, differ from one library to another.
float uniform(std::mt19937_64& random) { return (random() >> 40) / float(1 << 24); }

std::vector<float> initial_weights(size_t keys, std::mt19937_64& random) {
  std::vector<float> weights(kKeyRows + keys * kFirst);
  const auto fill = [&](size_t begin, size_t end, float limit) {
    for (size_t at = begin; at < end; ++at) weights[at] = limit * (2 * uniform(random) - 1);
  };
  fill(kValueRows, kFirstBias, 0.3), fill(kFirstRows, kSecondBias, 0.3), fill(kOutputRow, kKeyRows, 0.5);
  return weights;
}

}  // namespace

Network::Network(const std::vector<uint64_t>& keys, std::vector<float> weights)
    : weights_(std::move(weights)) {
  for (uint64_t key : keys) keys_.add(key);
  if (weights_.size() != kKeyRows + size_t(keys_.size()) * kFirst)
    throw UserError("the network's weights do not fit its features");
}

Network Network::train(const std::vector<const TrainingSample*>& samples, const Training& training) {
  std::mt19937_64 random(training.seed);
  const std::vector<uint64_t> keys = frequent_keys(samples, training.min_pairs);
  Network network(keys, initial_weights(keys.size(), random));
  struct Example {
    const float* values;
    Rows rows;
    bool gold;
  };
  std::vector<Example> examples;
  for (const TrainingSample* sample : samples)
    for (size_t n = 0; n < sample->gold.size(); ++n) {
      const Candidate& candidate = sample->candidates[n];
      examples.push_back({candidate.values.data(), find_rows(network.keys_, candidate), sample->gold[n]});
    }

  float* weights = network.weights_.data();
  const double steps = double(training.epochs) * examples.size();
  for (size_t epoch = 0, done = 0; int(epoch) < training.epochs; ++epoch) {
    check_interrupt();
    for (size_t n = examples.size(); n > 1; --n) std::swap(examples[n - 1], examples[random() % n]);
    for (size_t n = 0; n < examples.size(); ++n) {
      const Example& example = examples[n];
      const float* coming = examples[(n + 2) % examples.size()].values;
      for (int v = 0; v < kValues; v += 16) __builtin_prefetch(coming + v);
      Rows rows;
      const uint64_t luck = random();
      for (int r = 0; r < example.rows.size; ++r)
        rows.add(mix(luck + r) >> 40 < training.dropout * (1 << 24) ? KeyIndex::kMissing
                                                                    : example.rows.keys[r]);
      const Activations seen = forward(weights, example.values, rows);
      const float error = example.gold - seen.probability, rate = training.rate * (1 - done++ / steps);
      if (std::abs(error) > kNegligible) backward(weights, example.values, rows, seen, rate * error);
    }
  }
  // From now on no key is hidden.
  for (size_t at = kKeyRows; at < network.weights_.size(); ++at) weights[at] *= 1 - training.dropout;
  return network;
}

float Network::probability(const Candidate& candidate) const {
  return forward(weights_.data(), candidate.values.data(), find_rows(keys_, candidate)).probability;
}

std::vector<uint64_t> Network::keys() const {
  std::vector<uint64_t> keys;
  for (uint32_t id = 0; id < keys_.size(); ++id) keys.push_back(keys_[id]);
  return keys;
}

}  // namespace f2s::supervised
