; Cooperative multitasking. A task is a sub without parameters that calls `yield` to let the others run; it ends by
; returning. It may also yield from the subs that it calls, whose scalar variables are then its own until it goes on.
; Arrays, and variables that are `@shared`, have their address taken or are set by other subs, are common to all tasks.
; So are the variables of the task's own sub, unless that is `reentrant`. Outside a task `yield` returns at once.
%option no_symbol_prefixing, ignore_unused
%import prog8_tasks
%import prog8_callback

coroutines {
    const ubyte MAX_TASKS = 64

    pointer[MAX_TASKS] tasklist                 ; 0 for a free slot
    pointer[MAX_TASKS] userdatas
    pointer supervisor
    ubyte active_task

    ; Adds a task and returns its number with the carry set, or 255 with the carry clear if there is no room.
    sub add(pointer taskaddress, pointer userdata) -> ubyte {
        for task in 0 to MAX_TASKS - 1 {
            if tasklist[task] == 0 {
                tasklist[task] = taskaddress
                userdatas[task] = userdata
                prepare(task)
                sys.set_carry()
                return task
            }
        }
        sys.clear_carry()
        return 255
    }

    ; The number of the running task; in the supervisor, of the one that is about to run.
    sub current() -> ubyte {
        return active_task
    }

    ; Removes a task.
    sub kill(ubyte taskid) {
        tasklist[taskid] = 0
    }

    ; Removes all tasks.
    sub killall() {
        for task in 0 to MAX_TASKS - 1
            tasklist[task] = 0
    }

    ; Removes the running task, as happens when its sub returns.
    sub termination() {
        kill(active_task)
    }

    ; Runs the tasks in turn until none is left. After the first turn a supervisor, if not 0, returns whether the next
    ; task may have its turn.
    sub run(pointer supervisor_routine) {
        supervisor = supervisor_routine
        bool is_first = true
        ubyte task = MAX_TASKS - 1
        repeat {
            ubyte last = task
            do {
                task = (task + 1) % MAX_TASKS
                if tasklist[task] != 0
                    goto found
            } until task == last
            return
        found:
            active_task = task
            if is_first or supervisor == 0 or prog8_callback.take(supervisor) != 0 {
                if tasklist[active_task] != 0 and not resume()
                    termination()
            }
            is_first = false
            task = active_task
        }
    }
}
