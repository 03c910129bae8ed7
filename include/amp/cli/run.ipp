#pragma once

#include <amp/cli/argument_parser.hpp>
#include <amp/cli/commands.hpp>
#include <amp/cli/model_edits.hpp>
#include <amp/cli/program.hpp>
#include <amp/cli/run.hpp>

namespace amp {
namespace detail {

inline exit_status run_model(const amplitude_model& model, const analysis_setup& setup, int argc,
                             const char* const* argv, std::ostream& out, std::ostream& errors) {
  const auto given = arguments_of(argc, argv, [&](int count, const char* const* words) {
    return argument_parser(model.process().text()).parse(count, words, out, setup.default_command);
  });
  if (!given) return exit_status::success;
  amplitude_model edited = (given->conjugate ? model.conjugate() : model).with_tags(setup.tags);
  std::vector<std::string> tags;
  for (const auto& files : given->samples) tags.push_back(files.tag);
  edited.use_tags(tags);
  if (!given->from.empty()) out << notes_text(restore(edited, given->from));
  apply_edits(edited, given->edits);
  edited.check_masses();
  outputs output(*given, out, errors);
  return output.of([&] { return command_runner(edited, setup, *given, output).run(); });
}

AMP_INLINE int run_declared(const model_declaration& declaration, const analysis_setup& setup, int argc,
                            const char* const* argv, std::ostream& out, std::ostream& errors) {
  return run_program(out, errors, [&](std::ostream& heard) {
    return run_model(amplitude_model(declaration), setup, argc, argv, heard, errors);
  });
}

}  // namespace detail

AMP_INLINE int run(const amplitude_model& model, const analysis_setup& setup, int argc, const char* const* argv,
                   std::ostream& out, std::ostream& errors) {
  return detail::run_program(
      out, errors, [&](std::ostream& heard) { return detail::run_model(model, setup, argc, argv, heard, errors); });
}

}  // namespace amp
