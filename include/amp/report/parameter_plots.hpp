// The plot of a fit's correlations.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include <amp/inference/fit_summary.hpp>
#include <amp/report/histogram_figure.hpp>

namespace amp::detail {

inline figure correlation_figure(const fit_summary& fit) {
  drawing sheet;
  const auto count = static_cast<double>(fit.floating.size());
  const double pitch = std::clamp(620 / count, 10.0, 44.0);
  const double size = std::min(15.0, 0.85 * pitch);
  double margin = 0;
  for (const auto& name : fit.floating) margin = std::max(margin, drawing::width_of(name, size) + 14);
  const box area{margin, 16, count * pitch, count * pitch};
  const colour_scale colour{{-1, 1, "Correlation", 4}, true};
  const real_matrix total = fit.total_covariance();
  for (std::size_t i = 0; i < fit.floating.size(); ++i) {
    const double along = (static_cast<double>(i) + 0.5) * pitch;
    for (std::size_t j = 0; j < fit.floating.size(); ++j) {
      const double correlation = total(i, j) / std::sqrt(total(i, i) * total(j, j));
      const xy centre{area.left + (static_cast<double>(j) + 0.5) * pitch, area.top + along};
      sheet.cell({centre[0] - pitch / 2, centre[1] - pitch / 2, pitch, pitch}, colour(correlation));
      if (pitch > 34 && i != j && !std::isnan(correlation))
        sheet.text(centre, printed_number(fixed_point(correlation, 2)), {0.29 * pitch});
    }
    sheet.text({area.left - 6, area.top + along}, fit.floating[i], {size, "end"});
    sheet.text({area.left + along, area.bottom() + 6}, fit.floating[i], {size, "end", -90});
  }
  const box beside{area.left, area.top, area.width, std::max(area.height, 160.0)};
  colour.draw_beside(sheet, beside);
  return sheet.finish("correlations", "Correlations of the parameters", area.right() + 124,
                      std::max(area.bottom() + margin, beside.bottom() + 16));
}

}  // namespace amp::detail
