#pragma once

#include <algorithm>
#include <cmath>
#include <sstream>
#include <utility>

#include <fmt/format.h>

#include <amp/core/fields.hpp>
#include <amp/core/json_file.hpp>
#include <amp/inference/shard.hpp>
#include <amp/inference/stored_number.hpp>
#include <amp/inference/tasks.hpp>

namespace amp::detail {

inline constexpr int shard_format = 1;

/// JSON's own numbers have no NaN or infinity.
inline std::string as_words(const task_record& numbers, bool is_blind) {
  return joined(mapped(numbers, [&](double number) { return stored_number(number, is_blind); }), " ");
}

inline task_record numbers_in_words(const std::string& text) {
  task_record numbers;
  std::istringstream words(text);
  for (std::string word; words >> word;) numbers.push_back(parse_stored_number(word).value());
  return numbers;
}

/// Another processor or release may round differently. The seed and the counts are also in the arguments.
inline bool is_same_work(const task_list& a, const task_list& b) {
  const auto is_close = [](double x, double y) {
    return x == y || (std::isnan(x) && std::isnan(y)) || std::abs(x - y) <= 1e-7 * (1 + std::abs(x));
  };
  return a.stage == b.stage && a.count == b.count && std::ranges::equal(a.identity, b.identity, is_close);
}

inline auto stage_for(auto& stages, const task_list& list) {
  return std::ranges::find_if(stages, [&](const stored_stage& stage) { return is_same_work(stage.list, list); });
}

AMP_INLINE task_division shard::recorder(std::vector<std::string> divided) {
  return [this, divided = std::move(divided)](const task_list& list, const std::vector<std::size_t>& tasks,
                                              const task_runner& here) {
    const bool is_divided = std::ranges::count(divided, list.stage) != 0;
    if (is_divided && stage_for(stages, list) != stages.end()) throw share_done();
    const auto own = is_divided ? share_of(tasks, index % count, count) : tasks;
    auto records = here(own);
    auto& stored = stages.emplace_back(stored_stage{list, {}});
    for (std::size_t k = 0; k < own.size(); ++k) stored.records[own[k]] = records[k];
    if (is_divided) throw share_done();
    return records;
  };
}

AMP_INLINE task_division shard::player() const {
  const auto played = std::make_shared<std::vector<std::string>>();
  return [this, played](const task_list& list, const std::vector<std::size_t>& tasks, const task_runner& here) {
    const auto stored = stage_for(stages, list);
    if (stored == stages.end()) {
      const auto has_its_name = [&](const stored_stage& stage) { return stage.list.stage == list.stage; };
      if (contains(*played, list.stage) || std::ranges::none_of(stages, has_its_name)) return here(tasks);
      throw input_error("the shards' " + list.stage +
                        " are not those of this program's model; merge with the program that made them");
    }
    played->push_back(list.stage);
    return mapped(tasks, [&](std::size_t task) { return stored->records.at(task); });
  };
}

/// The first file that is not the same in both, or nothing.
inline std::string changed_input(const std::vector<input_record>& first, const std::vector<input_record>& second) {
  const auto [a, b] = std::ranges::mismatch(first, second);
  if (a != first.end()) return a->path;
  return b != second.end() ? b->path : "";
}

AMP_INLINE void shard::require_inputs(const std::vector<input_record>& inputs) const {
  if (const std::string file = changed_input(origin.inputs, inputs); !file.empty())
    throw input_error(file + " is missing, or is not the file that the shards have read; merge in their folder");
}

AMP_INLINE std::string to_json(const shard& part) {
  json out{{"shard_format", shard_format}, {"amp_version", part.amp_version}, {"shard", part.index},
           {"shards", part.count},         {"program", part.program},         {"arguments", part.origin.arguments},
           {"inputs", json::array()},      {"stages", json::array()}};
  for (const auto& [path, bytes, xxh64] : part.origin.inputs)
    out["inputs"].push_back({{"path", path}, {"bytes", bytes}, {"xxh64", xxh64}});
  for (const auto& [list, records] : part.stages) {
    json done = json::array();
    for (const auto& [task, numbers] : records) done.push_back(json::array({task, as_words(numbers, part.is_blind)}));
    out["stages"].push_back({{"name", list.stage},
                             {"tasks", list.count},
                             {"identity", as_words(list.identity, part.is_blind)},
                             {"records", std::move(done)}});
  }
  try {
    return out.dump() + '\n';
  } catch (const json::type_error&) {
    throw input_error("a shard stores its arguments for `merge`, so they and their files' names must be UTF-8");
  }
}

inline shard read_shard(const std::string& file) {
  shard part;
  read_json(file, "a whole shard of amp", [&](const json& in) {
    if (!in.contains("shard_format")) throw input_error("this is no shard; `merge` takes what --shard has written");
    if (in.at("shard_format") != shard_format)
      throw input_error("this shard was written by a later amp, " + in.value("amp_version", ""));
    part = {in.at("shard"), in.at("shards"), in.at("amp_version"), in.at("program")};
    in.at("arguments").get_to(part.origin.arguments);
    if (part.count == 0 || part.count > limits::shards || part.index > part.count || part.origin.arguments.empty())
      throw input_error("this shard is damaged");
    for (const json& input : in.at("inputs"))
      part.origin.inputs.push_back({input.at("path"), input.at("bytes"), input.at("xxh64")});
    for (const json& stage : in.at("stages")) {
      auto& stored = part.stages.emplace_back(
          stored_stage{{stage.at("name"), stage.at("tasks"), numbers_in_words(stage.at("identity"))}, {}});
      for (const json& record : stage.at("records")) stored.records[record.at(0)] = numbers_in_words(record.at(1));
    }
  });
  return part;
}

/// Empty if they are of one run.
inline std::string difference_between(const shard& a, const shard& b) {
  if (a.count != b.count) return fmt::format("one of {} shards, and not of {}", b.count, a.count);
  if (a.origin.arguments != b.origin.arguments)
    return fmt::format("from '{}', and not from '{}'", joined(b.origin.arguments, " "),
                       joined(a.origin.arguments, " "));
  if (const auto file = changed_input(a.origin.inputs, b.origin.inputs); !file.empty()) return "from another " + file;
  if (a.program != b.program) return "from another build of the program";
  if (!std::ranges::equal(a.stages, b.stages, is_same_work, &stored_stage::list, &stored_stage::list))
    return "from another nominal fit";
  return "";
}

/// Such as "2, 5-7".
inline std::string as_ranges(const std::vector<std::size_t>& sorted) {
  std::vector<std::string> runs;
  for (std::size_t first = 0, last = 0; first < sorted.size(); first = ++last) {
    while (last + 1 < sorted.size() && sorted[last + 1] == sorted[last] + 1) ++last;
    runs.push_back(std::to_string(sorted[first]) + (last > first ? '-' + std::to_string(sorted[last]) : ""));
  }
  return joined(runs, ", ");
}

/// What keeps these from being each shard of one run once. The run is that of most of them.
inline std::vector<std::string> faults_among(const std::vector<shard>& parts, const std::vector<std::string>& files) {
  std::size_t usual = 0;
  for (std::size_t k = 0, lead = 0; k < parts.size(); ++k) {  // Boyer and Moore's vote
    if (lead == 0) usual = k;
    difference_between(parts[usual], parts[k]).empty() ? ++lead : --lead;
  }
  const std::size_t count = parts[usual].count;
  std::vector<std::string> faults;
  std::map<std::size_t, std::size_t> file_of;
  bool starts_at_0 = false;
  for (std::size_t k = 0; k < parts.size(); ++k) {
    if (const auto difference = difference_between(parts[usual], parts[k]); !difference.empty()) {
      faults.push_back(fmt::format("{} does not match {}: it is {}", files[k], files[usual], difference));
    } else if (const auto [known, is_new] = file_of.emplace(parts[k].index % count, k); !is_new) {
      faults.push_back(
          fmt::format("shard {}/{} is repeated, in {} and {}", parts[k].index, count, files[known->second], files[k]));
    }
    starts_at_0 = starts_at_0 || parts[k].index == 0;
  }
  std::vector<std::size_t> missing;
  for (std::size_t k = 0; k < count; ++k) {
    const std::size_t index = starts_at_0 ? k : k + 1;
    if (!file_of.contains(index % count)) missing.push_back(index);
  }
  if (!missing.empty()) {
    faults.push_back(fmt::format("{} {} of {} {} missing{}", missing.size() > 1 ? "shards" : "shard",
                                 as_ranges(missing), count, missing.size() > 1 ? "are" : "is",
                                 missing.back() == count ? fmt::format(" ({} is also called 0)", count) : ""));
  }
  return faults;
}

AMP_INLINE shard merged_shards(const std::vector<std::string>& files) {
  std::vector<shard> parts(files.size());
  std::ranges::transform(files, parts.begin(), read_shard);
  if (const auto faults = faults_among(parts, files); !faults.empty()) throw input_error(joined(faults, "; "));
  shard all = std::move(parts.front());
  for (std::size_t s = 0; s < all.stages.size(); ++s) {
    auto& [list, records] = all.stages[s];
    for (std::size_t k = 1; k < parts.size(); ++k) records.merge(parts[k].stages[s].records);
    if (records.size() != list.count || (list.count > 0 && records.rbegin()->first != list.count - 1))
      throw input_error("the shards are damaged: they do not have all the " + list.stage);
  }
  return all;
}

}  // namespace amp::detail
