// Writes files so that nothing is lost: all of them whole or none at all, and never over an input.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "support/diagnostics.hpp"

namespace poly8 {

struct Output {
    std::filesystem::path path;
    std::string content;
};

// Makes missing folders. False, with an error recorded, if the files could not be written, or if one of them is the
// same file as one of `inputs`, by whatever path.
bool writeOutputs(const std::vector<Output>& outputs, const std::vector<std::string>& inputs, Diagnostics& diagnostics);

}  // namespace poly8
