// amp._core: the seam of cli/hosted.hpp, for Python. It knows no command by name. _core.pyi has its types.
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include <dlfcn.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>
#include <pthread.h>

#include <amp/analysis/run_serialised.hpp>
#include <amp/exchange/ampgen.hpp>

#include "function.hpp"

namespace amp::python {
namespace {

using words = std::vector<std::string>;

struct program {
  std::shared_ptr<const detail::hosted_program> hosted;
};

/// The library is never closed: its code may outlive the program, in an exception or a thread's storage.
program start(const std::string& library, const words& argv) {
  void* const opened = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const entry = opened != nullptr ? dlsym(opened, "amp_start_model") : nullptr;
  if (entry == nullptr) throw std::runtime_error(dlerror());  // NOLINT(concurrency-mt-unsafe): it is per thread
  program started;
  reinterpret_cast<detail::model_starter>(entry)(argv, library, started.hosted);
  return started;
}

/// argv has a name, the file, and any distribution. `own_file` is this module's.
program start_serialised(const std::string& own_file, const words& argv) {
  return {detail::host_main(detail::serialised_main, argv, own_file)};
}

void bind_devices(nb::module_& module) {
  module.def("devices", [] {
    return detail::mapped(devices(), [](const device_description& each) {
      return std::tuple(each.name, each.platform, each.memory, each.has_doubles);
    });
  });
}

/// A message may quote any bytes of a user's file.
nb::object text_of(const std::string& bytes) {
  return nb::steal(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "replace"));
}

/// [(name, columns, numbers, labels)]
nb::list take_written(call& from) {
  nb::list all;
  for (detail::held_output& table : std::exchange(from.hosted().caller.written, {})) {
    const std::size_t width = table.columns.size();
    const std::size_t rows = width == 0 ? table.labels.size() : table.numbers.size() / width;
    all.append(
        nb::make_tuple(table.name, table.columns, array_of(std::move(table.numbers), {rows, width}), table.labels));
  }
  return all;
}

void bind_call(nb::module_& module) {
  nb::class_<call>(module, "Call")
      .def("__init__", [](call* self, const program& of) { new (self) call(*of.hosted); })
      .def("add_table", &call::add_table)
      .def("add_document", [](call& self, const std::string& name,
                              const std::string& text) { self.hosted().caller.documents[name] = text; })
      .def("run", [](call& self, const words& line,
                     const nb::callable& tick) { return self.watched(tick, [&] { return self.hosted().run(line); }); })
      .def("text", [](call& self) { return text_of(self.briefly([&] { return self.hosted().text(); })); })
      .def("json", [](call& self) { return text_of(self.hosted().caller.result); })
      .def("take_written", take_written)
      .def("tables", [](call& self) { return text_of(self.briefly([&] { return self.hosted().tables(); })); })
      .def("figures",
           [](call& self, const nb::callable& tick) {
             return text_of(self.watched(tick, [&] { return self.hosted().figures(); }));
           })
      .def("write_json",
           [](call& self, const std::string& path) { self.briefly([&] { self.hosted().write_json(path); }); })
      .def("write_report", [](call& self, const std::string& page, const nb::callable& tick) {
        self.watched(tick, [&] { self.hosted().write_report(page); });
      });
}

void bind_function(nb::module_& module) {
  using enum derivative_order;
  nb::class_<function>(module, "Function")
      .def(nb::init<call&>(), nb::keep_alive<1, 2>())
      .def("__call__", [](const function& self, const nb::args& x) { return self.at(x, value).value; })
      .def("grad", [](const function& self, const nb::args& x) { return self.gradient_of(self.at(x, gradient)); })
      .def("hess", [](const function& self, const nb::args& x) { return self.hessian_of(self.at(x, hessian)); })
      .def("value_and_grad",
           [](const function& self, const nb::args& x) {
             evaluation found = self.at(x, gradient);
             const double nll = found.value;
             return nb::make_tuple(nll, self.gradient_of(std::move(found)));
           })
      .def("_unit", &function::unit)
      .def("_floating", [](const function& self) {
        return detail::mapped(self.floating,
                              [](const parameter& p) { return std::tuple(p.name, p.value, p.low, p.high); });
      });
}

void raise_input_error(const std::exception_ptr& thrown, void* type) {
  try {
    std::rethrow_exception(thrown);
  } catch (const input_error& error) {
    PyErr_SetObject(static_cast<PyObject*>(type), text_of(error.what()).ptr());
  }
}

}  // namespace
}  // namespace amp::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace amp::python;
  nb::set_leak_warnings(false);  // a notebook's kernel ends with its results alive
  pthread_atfork(nullptr, nullptr, call::count_fork);
  nb::object input_error = nb::module_::import_("amp.errors").attr("InputError");
  nb::register_exception_translator(raise_input_error, input_error.release().ptr());

  module.attr("version") = std::string(amp::version);
  module.attr("vector_width") = amp::pack::size;
  nb::class_<program>(module, "Program").def("description", [](const program& self) {
    return text_of(self.hosted->description());
  });
  module.def("start", start, nb::call_guard<nb::gil_scoped_release>());
  module.def("start_serialised", start_serialised, nb::call_guard<nb::gil_scoped_release>());
  module.def("source_from_ampgen",
             [](const std::string& options, const std::string& table, const std::string& event_type) {
               words notes;
               const std::string source = amp::source_from_ampgen(options, table, event_type, &notes);
               return nb::make_tuple(text_of(source), amp::detail::mapped(notes, text_of));
             });
  bind_devices(module);
  bind_call(module);
  bind_function(module);
}
