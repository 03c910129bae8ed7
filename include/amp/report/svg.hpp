// A drawing, in pixels from its top left corner. Its lines and letters are large enough for a slide.
#pragma once

#include <array>
#include <cmath>
#include <concepts>
#include <span>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include <amp/core/text_table.hpp>
#include <amp/report/escaping.hpp>
#include <amp/report/marks.hpp>

namespace amp::detail {

struct figure {
  std::string file_name;  ///< Without an extension.
  std::string title;
  std::string svg;
  sketch parts = {};
};

class drawing {
 public:
  /// A generous estimate.
  static double width_of(std::string_view text, double size) {
    return 0.62 * size * static_cast<double>(characters_in(text));
  }

  void text(xy at, std::string_view words, const lettering& style = {}) {
    sketch_.marks.push_back({.kind = mark::shape::text,
                             .points = {at},
                             .size = style.size,
                             .words = std::string(words),
                             .anchor = std::string(style.anchor),
                             .angle = style.angle});
    const std::string turn =
        style.angle == 0 ? "" : fmt::format(R"~( transform="rotate({} {:.1f} {:.1f})")~", style.angle, at[0], at[1]);
    body_ += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" dy="0.35em" font-size="{:.3g}" text-anchor="{}"{}>{}</text>)"
                         "\n",
                         at[0], at[1], style.size, style.anchor, turn, markup_text(words));
  }

  /// A point that is not finite breaks the line.
  static std::string path_through(std::span<const xy> points) {
    std::string path;
    for (bool lifted = true; const auto& [x, y] : points) {
      if (std::isfinite(x + y)) path += fmt::format("{}{:.1f} {:.1f}", lifted ? 'M' : 'L', x, y);
      lifted = !std::isfinite(x + y);
    }
    return path;
  }

  void path(std::string_view commands, const pen& style) {
    if (commands.empty()) return;
    body_ += fmt::format(
        R"(<path d="{}" stroke="{}" stroke-width="{}" stroke-dasharray="{}" fill="{}" stroke-linejoin="round"/>)"
        "\n",
        commands, style.colour, style.width, style.dashes, style.fill);
  }

  void curve(std::span<const xy> points, const pen& style, std::string_view label = {}) {
    sketch_.marks.push_back({mark::shape::curve,
                             {points.begin(), points.end()},
                             std::string(style.colour),
                             style.width,
                             std::string(style.dashes),
                             std::string(style.fill),
                             std::string(label)});
    path(path_through(points), style);
  }

  void line(xy from, xy to, const pen& style = {}) { curve(std::array{from, to}, style); }

  void dots(std::span<const xy> points, double diameter, std::string_view colour = "#000") {
    sketch_.marks.push_back({mark::shape::dots, {points.begin(), points.end()}, std::string(colour), diameter});
    std::string commands;
    for (const auto& [x, y] : points) commands += std::isfinite(x + y) ? fmt::format("M{:.1f} {:.1f}h0", x, y) : "";
    if (!commands.empty())
      body_ += fmt::format(R"(<path d="{}" stroke="{}" stroke-width="{}" stroke-linecap="round"/>)"
                           "\n",
                           commands, colour, diameter);
  }

  void dot(xy at, double diameter, std::string_view colour = "#000") { dots({&at, 1}, diameter, colour); }

  /// Its own colour outlines it, so that no seam shows between neighbours.
  void cell(const box& area, std::string_view colour) {
    sketch_.marks.push_back({.kind = mark::shape::cell,
                             .points = {{area.left, area.top}, {area.right(), area.bottom()}},
                             .colour = std::string(colour),
                             .is_clipped = is_clipping_});
    body_ += fmt::format(
        R"(<rect x="{0:.1f}" y="{1:.1f}" width="{2:.1f}" height="{3:.1f}" fill="{4}" stroke="{4}" stroke-width="0.6"/>)"
        "\n",
        area.left, area.top, area.width, area.height, colour);
  }

  /// Until `end_clip`, only what lies inside the outline shows. `id` is unique among the drawings of a page.
  void begin_clip(std::string_view id, std::span<const xy> outline) {
    sketch_.outline.assign(outline.begin(), outline.end());
    is_clipping_ = true;
    body_ += fmt::format(R"~(<clipPath id="{0}"><path d="{1}Z"/></clipPath><g clip-path="url(#{0})">)~"
                         "\n",
                         id, path_through(outline));
  }
  void end_clip() {
    body_ += "</g>\n";
    is_clipping_ = false;
  }

  /// `draw` makes its lines and letters, which another plotting program would make in its own way.
  void frame(const framed_area& axes, const std::invocable auto& draw) {
    const std::size_t known = sketch_.marks.size();
    draw();
    sketch_.marks.resize(known);
    sketch_.frames.push_back(axes);
  }

  [[nodiscard]] figure finish(const std::string& file_name, const std::string& title, double width,
                              double height) const {
    return {
        file_name,
        title,
        fmt::format(
            R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}" role="img" )"
            R"(font-family="Helvetica, Arial, 'DejaVu Sans', sans-serif">)"
            "\n<title>{2}</title>\n"
            R"(<rect width="100%" height="100%" fill="#fff"/>)"
            "\n{3}</svg>\n",
            width, height, markup_text(title), body_),
        {width, height, sketch_.frames, sketch_.marks, sketch_.outline}};
  }

 private:
  std::string body_;
  sketch sketch_;
  bool is_clipping_ = false;
};

}  // namespace amp::detail
