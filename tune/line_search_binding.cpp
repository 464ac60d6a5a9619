#include "f2s/native/binding.hpp"
#include "tune/line_search.hpp"

namespace f2s {
namespace {

void check_shape(const Array<double>& array, size_t rows, size_t columns) {
  if (array.ndim() != 2 || array.size() == 0 || size_t(array.shape(0)) != rows ||
      size_t(array.shape(1)) != columns)
    throw std::invalid_argument("the line search was given an array of the wrong shape");
}

// A TuningSet that keeps its arrays alive.
class LineSearch {
 public:
  LineSearch(std::vector<Array<double>> features, std::vector<Array<double>> statistics)
      : features_(std::move(features)), statistics_(std::move(statistics)) {
    set_.features = features_.at(0).shape(0);
    set_.statistics = statistics_.at(0).shape(1);
    for (size_t s = 0; s < features_.size(); ++s) {
      const size_t size = statistics_.at(s).shape(0);
      check_shape(features_[s], set_.features, size);
      check_shape(statistics_[s], size, set_.statistics);
      set_.sentences.push_back({size, features_[s].data(), statistics_[s].data()});
    }
  }

  py::list search(const Array<double>& origins, const Array<double>& directions, int threads) const {
    const size_t lines = origins.shape(0);
    check_shape(origins, lines, set_.features);
    check_shape(directions, lines, set_.features);
    std::vector<StepFunction> functions;
    {
      py::gil_scoped_release released;
      functions = search_lines(set_, origins.data(), directions.data(), lines, threads);
    }
    py::list result;
    for (const auto& [boundaries, totals] : functions)
      result.append(py::make_tuple(to_array(boundaries),
                                   Array<double>({boundaries.size() + 1, set_.statistics}, totals.data())));
    return result;
  }

 private:
  std::vector<Array<double>> features_, statistics_;
  TuningSet set_;
};

}  // namespace

static const Submodule submodule("mert", [](py::module_& module) {
  py::class_<LineSearch>(module, "LineSearch")
      .def(py::init<std::vector<Array<double>>, std::vector<Array<double>>>(), "features"_a, "statistics"_a)
      .def("search", &LineSearch::search, "origins"_a, "directions"_a, "threads"_a);
});

}  // namespace f2s
