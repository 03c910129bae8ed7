#pragma once

#include <amp/cli/model_edits.hpp>
#include <amp/cli/program.hpp>
#include <amp/cli/run_yields.hpp>
#include <amp/cli/yield_commands.hpp>
#include <amp/cli/yield_parser.hpp>
#include <amp/report/summary.hpp>

namespace amp {

AMP_INLINE int run(const yield_terms& terms, const std::vector<yield_variation>& systematics, int argc,
                   const char* const* argv, std::ostream& out, std::ostream& errors) {
  using namespace detail;
  return run_program(out, errors, [&](std::ostream& heard) {
    yield_model model = terms;
    auto given = arguments_of(argc, argv, [&](int count, const char* const* words) {
      auto parsed = yield_parser(joined(part_names(model), ", ")).parse(count, words, heard);
      if (parsed) parsed->tables = files_by_part(model, parsed->tables);
      return parsed;
    });
    if (!given) return exit_status::success;
    model = vetoed(terms, *given);
    std::vector<yield_variation> variations = systematics;
    for (auto& [name, models] : variations) {
      for (yield_terms& each : models) each = vetoed(each, *given);
    }
    if (!given->from.empty()) heard << notes_text(restore(model, given->from));
    for (const model_edit& edit : given->edits) edit_parameter(model, edit);
    outputs output(*given, heard, errors);
    return output.of([&] { return yield_command(model, variations, *given, output).run(); });
  });
}

AMP_INLINE int run(const std::function<measurement_sheet()>& calculate, int argc, const char* const* argv,
                   std::ostream& out, std::ostream& errors) {
  using namespace detail;
  return run_program(out, errors, [&](std::ostream& heard) {
    auto given = arguments_of(argc, argv, [&](int count, const char* const* words) {
      return command_parser::without_commands(count, words, heard);
    });
    if (!given) return exit_status::success;
    const measurement_sheet sheet = calculate();
    given->model_files = sheet.files;
    add_model_files(*given);
    outputs output(*given, heard, errors);
    output.say(summary(sheet));
    output.finish(sheet);
    return exit_status::success;
  });
}

}  // namespace amp
