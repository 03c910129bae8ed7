// The commands of a yield fit and their options.
#pragma once

#include <string>

#include <amp/cli/command_parser.hpp>

namespace amp::detail {

class yield_parser : public command_parser {
 public:
  explicit yield_parser(const std::string& parts) : command_parser("Yield fit of " + parts) {
    add_vetoes(*command("describe", "Print the model as resolved"));
    CLI::App* generate =
        command("generate", "Write simulated data, in the format of --out; for several parts FILE-PART");
    generate->get_option("--out")->required();
    add_vetoes(*generate);
    fitting("fit", "Fit the floating parameters");
    fitting("significance", "Refit with a yield at 0")->add_option("NAME", parsed_.scanned, "By default every yield");
    CLI::App* limit = fitting("limit", "The Bayesian upper limit on a parameter");
    limit->add_option("NAME", parsed_.scanned, "A floating parameter, such as a yield")->required();
    add_number(*limit, "--confidence", parsed_.confidence, "By default 0.9");
    add_number(*limit, "--systematic", parsed_.relative_error,
               "The relative error that smears the likelihood, such as 0.07");
    add_scan(*fitting("scan", "The profile likelihood in one or two parameters"));
    add_count(*fitting("toys", "Simulate and fit many samples; with --data, of the model fitted to them", false), "N",
              parsed_.count, 1, 1e7, "The number of toys")
        ->required();
    fitting("systematics", "Refit under the variations that the model's file declares");
    add_count(*fitting("analyse", "The fit, its intervals, significances, systematic errors and toys"), "--toys",
              parsed_.count, 0, 1e7, "By default 600");
    CLI::App* weights = fitting("sweights", "Fit, and write each event's sWeights to --out");
    weights->get_option("--out")->required();
    weights->add_option("--part", parsed_.part, "By default the first spectrum")->type_name("NAME");
    add_shards({"scan", "toys", "analyse"});
  }

 private:
  void add_vetoes(CLI::App& sub) {
    sub.add_option("--veto", parsed_.vetoes, "Leave out a range of an observable")
        ->allow_extra_args(false)
        ->type_name("m=LOW:HIGH");
  }

  CLI::App* fitting(const char* name, const char* help, bool needs_data = true) {
    CLI::App* sub = command(name, help);
    sub->add_option("--data", parsed_.tables, "One for each part, in their order or by name")
        ->type_name("[PART=]FILE")
        ->allow_extra_args(false)
        ->required(needs_data);
    add_table_reading(*sub, "--", parsed_.reading, nullptr);
    add_allow_repeats(*sub);
    add_vetoes(*sub);
    add_starts_and_report(*sub);
    if (needs_data && std::string_view(name) != "scan") add_asymmetric(*sub);
    return sub;
  }
};

}  // namespace amp::detail
