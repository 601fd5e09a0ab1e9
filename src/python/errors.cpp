#include <exception>

#include "abduce/error.hpp"
#include "python/bindings.hpp"
#include "python/values.hpp"

namespace abduce::python {
namespace {

void raise_as(const char* name, const Error& error) {
  const Place& place = error.place();
  const auto known = [](std::size_t number) { return number > 0 ? nb::cast(number) : nb::none(); };
  const nb::object type = nb::module_::import_("abduce.errors").attr(name);
  const nb::object exception =
      type(to_str(error.what()), place.file.empty() ? nb::none() : to_str(place.file),
           known(place.line), known(place.column), to_list(error.names()));
  PyErr_SetObject(type.ptr(), exception.ptr());
}

}  // namespace

void bind_errors() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const ImpossibleEvidence& error) {
      raise_as("ImpossibleEvidence", error);
    } catch (const InputError& error) {
      raise_as("InputError", error);
    } catch (const UsageError& error) {
      raise_as("UsageError", error);
    } catch (const LimitError& error) {
      raise_as("LimitError", error);
    } catch (const Error& error) {
      raise_as("Error", error);
    }
  });
}

}  // namespace abduce::python
