#pragma once

#include <amp/cli/argument_parser.hpp>
#include <amp/cli/commands.hpp>
#include <amp/cli/model_edits.hpp>
#include <amp/cli/run.hpp>

namespace amp {
namespace detail {

AMP_INLINE int run_declared(const model_declaration& declaration, const analysis_setup& setup, int argc,
                            const char* const* argv, std::ostream& out, std::ostream& errors) {
  return reporting_errors(errors, [&] { return run(amplitude_model(declaration), setup, argc, argv, out, errors); });
}

}  // namespace detail

AMP_INLINE int run(const amplitude_model& model, const analysis_setup& setup, int argc, const char* const* argv,
                   std::ostream& out, std::ostream& errors) {
  return detail::reporting_errors(errors, [&] {
    const auto given = detail::argument_parser(model.process().text()).parse(argc, argv, out, setup.default_command);
    if (!given) return detail::exit_status::success;
    amplitude_model edited = (given->conjugate ? model.conjugate() : model).with_tags(setup.tags);
    std::vector<std::string> tags;
    for (const auto& files : given->samples) tags.push_back(files.tag);
    edited.use_tags(tags);
    if (!given->from.empty()) {
      for (const auto& note : restore(edited, given->from)) out << "Note: " << note << ".\n";
    }
    detail::apply_edits(edited, given->edits);
    edited.check_masses();
    detail::outputs output(*given, out, errors);
    return detail::command_runner(edited, setup, *given, output).run();
  });
}

}  // namespace amp
