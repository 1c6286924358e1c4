// Human-readable reports of a probe or a comparison.
#pragma once

#include "rosenblatt/compare.hpp"
#include "rosenblatt/probe.hpp"

namespace rosenblatt {

std::string to_text(const Probe& probe);
std::string to_text(const Comparison& comparison);

/// A self-contained page: the findings, plots and, for two features, a replay of training.
std::string render_html_page(const Probe& probe, const Table& table, std::string_view title);
/// The findings and plots, without scripts, for embedding in another page.
std::string render_html_fragment(const Probe& probe, const Table& table);

}  // namespace rosenblatt
