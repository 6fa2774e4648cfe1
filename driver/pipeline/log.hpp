// The log of `--verbose`.
#pragma once

#include <memory>
#include <string_view>

namespace poly8::driver {

class Log {
public:
    explicit Log(bool enabled = false);
    Log(Log&& other) noexcept;
    ~Log();

    // Notes the time since the phase before.
    void phaseEnded(std::string_view name);

private:
    struct Sink;
    std::unique_ptr<Sink> sink;
};

}  // namespace poly8::driver
