// The only file that sees spdlog, whose headers are slow to compile. Each log has a logger of its own, which is not
// registered, so that no global state is shared between compilations.
#include "driver/pipeline/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <chrono>

namespace poly8::driver {

using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;

struct Log::Sink {
    spdlog::logger logger{"poly8", std::make_shared<spdlog::sinks::stderr_sink_st>()};
    Clock::time_point start = Clock::now();
    Clock::time_point latest = start;
};

Log::Log(bool enabled) : sink(enabled ? std::make_unique<Sink>() : nullptr) {
    if (sink) sink->logger.set_pattern("%n: %v");
}

Log::Log(Log&& other) noexcept = default;
Log::~Log() = default;

void Log::phaseEnded(std::string_view name) {
    if (!sink) return;
    const Clock::time_point now = Clock::now();
    sink->logger.info("{:<10}{:8.2f} ms, {:8.2f} in all", name, Milliseconds(now - sink->latest).count(),
                      Milliseconds(now - sink->start).count());
    sink->latest = now;
}

}  // namespace poly8::driver
