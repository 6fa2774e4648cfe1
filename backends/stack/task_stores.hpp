// The room in which `coroutines` keeps each suspended task's part of the stack. The library's assembly knows it as
// prog8_task_stores, which has prog8_task_bytes for each of the first prog8_task_count tasks.
#pragma once

#include "backends/stack/paths.hpp"
#include "backends/stack/stack.hpp"

namespace poly8::stack {

// Sets the usage's taskBytes and taskCount from the deepest way to `yield`. `assembled` has no stores yet.
void sizeTaskStores(const assembler::Assembled& assembled, const Graph& graph, const Paths& paths, Usage& usage);

void addTaskStores(const Usage& usage, assembler::Program& program);

}  // namespace poly8::stack
