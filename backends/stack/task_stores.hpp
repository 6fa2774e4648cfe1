// The tasks of the library's `coroutines` all run on the one stack. When a task yields, its part of the stack is copied
// to a store of its own, and it is copied back when the task goes on. The compiler sizes and defines those stores.
//
// The library's assembly, in prog8_tasks.p8, knows them as prog8_task_stores, which has prog8_task_bytes for each of
// the first prog8_task_count tasks. It stops the program if a task yields with more than its store holds.
#pragma once

#include "backends/stack/paths.hpp"
#include "backends/stack/stack.hpp"

namespace poly8::stack {

// Sets the usage's taskBytes and taskCount from the deepest way to `yield`. The stores in `assembled` must be empty.
void sizeTaskStores(const assembler::Assembled& assembled, const Graph& graph, const Paths& paths, Usage& usage);

// Defines the three names, and reserves the stores among the uncleared variables.
void addTaskStores(const Usage& usage, assembler::Program& program);

}  // namespace poly8::stack
