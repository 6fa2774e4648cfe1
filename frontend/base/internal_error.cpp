#include "frontend/base/internal_error.hpp"

namespace poly8 {

void internalError(std::string_view message, Span span) { throw InternalError(std::string(message), span); }

}  // namespace poly8
