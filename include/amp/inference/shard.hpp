// One job of a batch array does a share of a command's tasks, and stores their records. A merge runs the same command
// on the records of all the shares, and so gives the same bits as one run. docs/clusters.md has the format.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include <amp/core/input_record.hpp>
#include <amp/inference/monitor.hpp>

namespace amp::detail {

struct stored_stage {
  task_list list;
  std::map<std::size_t, task_record> records;
};

struct shard {
  std::size_t index = 0;  ///< As it was given. 0 and `count` are the same shard, so arrays may start at 0 or at 1.
  std::size_t count = 1;
  std::string amp_version = std::string(version);
  std::string program = {};  ///< Its checksum.
  provenance origin = {};
  std::vector<stored_stage> stages = {};  ///< A share of those that were divided, and the whole of those before them.
  bool is_blind = false;                  ///< See stored_number.hpp.

  /// Runs and stores this shard's share of the `divided` stages, after each of which it throws share_done.
  AMP_INLINE task_division recorder(std::vector<std::string> divided);

  /// Gives the stored records. A stage that no shard has reached, or a further round of a stored one, is run.
  [[nodiscard]] AMP_INLINE task_division player() const;

  /// Throws unless these are the files that the shard has read.
  AMP_INLINE void require_inputs(const std::vector<input_record>& inputs) const;
};

AMP_INLINE std::string to_json(const shard& part);

/// The shards as one. Throws an error that names any that are missing, repeated, or of another run.
AMP_INLINE shard merged_shards(const std::vector<std::string>& files);

}  // namespace amp::detail

#ifndef AMP_COMPILED
#include <amp/inference/shard.ipp>
#endif
