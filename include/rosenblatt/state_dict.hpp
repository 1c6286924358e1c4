#pragma once

#include <map>
#include <string>
#include <vector>

namespace rosenblatt {

/// Named arrays: the form in which state is written to a file or sent between processes.
using StateDict = std::map<std::string, std::vector<double>>;

}  // namespace rosenblatt
