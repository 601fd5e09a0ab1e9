#include "abduce/builder.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "python/bindings.hpp"

namespace abduce::python {

void bind_builder(nb::module_& module) {
  constexpr auto kSelf = nb::rv_policy::reference;
  nb::class_<Builder>(module, "Builder")
      .def(nb::init<const std::string&>())
      .def(
          "variable",
          [](Builder& builder, const std::string& name, std::vector<std::string> states,
             std::vector<std::string> faults, std::optional<double> cost, bool observable) {
            builder.variable(name, std::move(states), {std::move(faults), cost, observable});
          },
          nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg())
      .def("table", &Builder::table, kSelf)
      .def("function", &Builder::function, kSelf)
      .def("noisy_or", &Builder::noisy_or, kSelf)
      .def("noisy_max", &Builder::noisy_max, kSelf)
      .def("factor", &Builder::factor, kSelf)
      .def("build", &Builder::build);
}

}  // namespace abduce::python
