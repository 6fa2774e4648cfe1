; Where a program goes when its stack would overflow. It ends as any exception does: with a red screen.
        jmp     p8_sys_startup.exception
