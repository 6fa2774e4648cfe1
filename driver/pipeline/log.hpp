// Prints on stderr how long each phase of a compilation took, for `--verbose`. A log that is not enabled holds nothing
// and reads no clock.
#pragma once

#include <memory>
#include <string_view>

namespace poly8::driver {

class Log {
public:
    explicit Log(bool enabled = false);
    Log(Log&& other) noexcept;
    ~Log();

    // Prints the time since the phase before, and since the log was made.
    void phaseEnded(std::string_view name);

private:
    struct Sink;
    std::unique_ptr<Sink> sink;
};

}  // namespace poly8::driver
