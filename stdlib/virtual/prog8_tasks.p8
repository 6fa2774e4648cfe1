; Switching tasks for `coroutines`. Task n runs on the host's stack n + 1, and the scheduler on stack 0.
%option no_symbol_prefixing, ignore_unused
%import prog8_host

coroutines {
    %option merge

    private bool[MAX_TASKS] started
    private bool yielded
    private bool in_task

    private sub prepare(ubyte task) {
        started[task] = false
    }

    ; Runs the active task until it yields (true) or returns (false).
    private sub resume() -> bool {
        if not started[active_task] {
            started[active_task] = true
            prog8_host.task_create(active_task + 1, &task_main)
        }
        in_task = true
        prog8_host.task_switch(active_task + 1)
        in_task = false
        return yielded
    }

    private sub task_main() {
        void call(tasklist[active_task])
        yielded = false
        prog8_host.task_switch(0)
    }

    ; Lets the other tasks run, and returns the running task's user data.
    sub yield() -> pointer {
        yielded = true
        if in_task
            prog8_host.task_switch(0)
        return userdatas[active_task]
    }
}
