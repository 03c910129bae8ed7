// A TH1, TH2 or TH3, as amp/events/helper_protocol.hpp sends it. The bins of underflow and overflow are left out.
#pragma once

#include <array>
#include <string>
#include <vector>

#include <TH1.h>

#include "table_server.hpp"

namespace amp::helpers {

inline void send_histogram(const TH1& histogram) {
  const std::array<const TAxis*, 3> all{histogram.GetXaxis(), histogram.GetYaxis(), histogram.GetZaxis()};
  const auto axes = std::span(all).first(histogram.GetDimension());
  std::vector<std::string> titles;
  for (const TAxis* axis : axes) titles.emplace_back(axis->GetTitle());
  send(protocol::kind::names, protocol::lines_of(titles));
  for (const TAxis* axis : axes) {
    std::vector<double> edges{axis->GetBinLowEdge(1)};
    for (int k = 1; k <= axis->GetNbins(); ++k) edges.push_back(axis->GetBinUpEdge(k));
    send(protocol::kind::rows, protocol::bytes_of(edges));
  }
  std::vector<double> values;
  std::vector<double> variances;
  const int rows = histogram.GetNbinsY();
  const int layers = histogram.GetNbinsZ();
  for (int k = 0; k < histogram.GetNbinsX() * rows * layers; ++k) {
    const int bin = histogram.GetBin(1 + k / (rows * layers), 1 + k / layers % rows, 1 + k % layers);
    values.push_back(histogram.GetBinContent(bin));
    if (histogram.GetSumw2N() > 0) variances.push_back(std::pow(histogram.GetBinError(bin), 2));
  }
  send(protocol::kind::rows, protocol::bytes_of(values));
  send(protocol::kind::rows, protocol::bytes_of(variances));
}

}  // namespace amp::helpers
