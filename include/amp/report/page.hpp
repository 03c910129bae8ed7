#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <amp/core/fields.hpp>
#include <amp/report/report.hpp>
#include <amp/report/svg.hpp>
#include <amp/report/table.hpp>

namespace amp::detail {

/// Collects a report's sections. Each table and figure also becomes a file.
class report_page {
 public:
  void heading(const std::string& title) {
    contents_ += fmt::format("<a href=\"#section{}\">{}</a>\n", ++sections_, markup_text(title));
    body_ += fmt::format("<h2 id=\"section{}\">{}</h2>\n", sections_, markup_text(title));
  }

  void paragraph(const std::string& text, std::string_view kind = "plain") {
    body_ += fmt::format("<p class=\"{}\">{}</p>\n", kind, markup_text(text));
  }
  void listing(const std::string& text) {
    body_ += "<pre>";
    for (const std::string& line : lines_in(text)) body_ += markup_text(line) + '\n';
    body_ += "</pre>\n";
  }

  void add(const table& content) {
    if (content.rows.empty() || content.where == shown::on_the_terminal) return;
    body_ += content.html();
    attach(content.file_name + ".tex", content.latex());
  }

  void add(const std::vector<figure>& figures) {
    body_ += "<div class=\"figures\">\n";
    for (const figure& each : figures) {
      body_ += "<figure>" + each.svg + "<figcaption>" + markup_text(each.title) + "</figcaption></figure>\n";
      attach(each.file_name + ".svg", each.svg);
    }
    body_ += "</div>\n";
  }

  void attach(const std::string& file_name, std::string content) { files_.extras[file_name] = std::move(content); }

  report_files finish(const std::string& title) && {
    std::string names;
    for (const auto& [name, content] : files_.extras) names += markup_text(name) + '/';
    files_.page = fmt::format(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<link rel=\"icon\" "
        "href=\"data:,\">\n"
        "{5}{6}\">\n<title>{0}</title>\n<style>{1}</style>\n</head>\n<body>\n<h1>{0}</h1>\n<nav>\n{2}</"
        "nav>\n{3}<footer>amp "
        "{4}</footer>\n</body>\n</html>\n",
        markup_text(title), style, contents_, body_, version, file_list_start, names);
    return std::move(files_);
  }

 private:
  static constexpr std::string_view style = R"(
body { font: 16px/1.45 Helvetica, Arial, 'DejaVu Sans', sans-serif; color: #1a1a1a; background: #fff; max-width: 1240px; margin: 0 auto; padding: 1em 1.5em; }
h2 { border-bottom: 2px solid #1f3fb0; margin-top: 1.8em; }
h3 { margin: 1.4em 0 0.4em; }
nav a { color: #1f3fb0; margin-right: 1.2em; white-space: nowrap; }
.wide, pre { overflow-x: auto; }
table { border-collapse: collapse; border-block: 2px solid; font-variant-numeric: tabular-nums; }
th { border-bottom: 1px solid; vertical-align: bottom; }
th, td { padding: 0.15em 0.7em; text-align: right; }
td { white-space: pre; }
tr:nth-child(even) { background: #f3f5fa; }
.text { text-align: left; }
.note { background: #fff6dd; border-left: 4px solid #e69f00; padding: 0.4em 0.8em; }
.failure { background: #fde3e0; border-left: 4px solid #c0392b; padding: 0.4em 0.8em; font-weight: bold; }
.caption, figcaption, footer { color: #555; font-size: 0.9em; }
.figures { display: flex; flex-wrap: wrap; gap: 1.2em; margin-top: 1em; }
figure { margin: 0; max-width: 100%; break-inside: avoid; }
svg { max-width: 100%; height: auto; zoom: 0.66; }
pre { font-size: 0.8em; background: #f3f5fa; padding: 1em; }
)";

  std::string contents_;
  std::string body_;
  int sections_ = 0;
  report_files files_;
};

}  // namespace amp::detail
