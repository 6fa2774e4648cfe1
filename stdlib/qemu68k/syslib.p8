; QEMU's m68k "virt" board: its devices, its boot information, and leaving the program.
%option no_symbol_prefixing, ignore_unused
%import prog8_cpu

qemu {
    ; Where each device's registers begin. Every register is a long.
    const long GF_PIC_BASE = $ff000000
    const long GF_RTC_BASE = $ff006000
    const long GF_TTY_BASE = $ff008000
    const long VIRT_CTRL_BASE = $ff009000
    const long VIRTIO_BASE = $ff010000

    ; The power controller.
    const long CTRL_REG_FEATURES = VIRT_CTRL_BASE
    const long CTRL_REG_CMD = VIRT_CTRL_BASE + 4
    const ubyte CTRL_CMD_NOOP = 0
    const ubyte CTRL_CMD_RESET = 1
    const ubyte CTRL_CMD_HALT = 2
    const ubyte CTRL_CMD_PANIC = 3

    ; The console.
    const long TTY_PUT_CHAR = GF_TTY_BASE + 0
    const long TTY_BYTES_READY = GF_TTY_BASE + 4
    const long TTY_CMD = GF_TTY_BASE + 8
    const long TTY_DATA_PTR = GF_TTY_BASE + 16
    const long TTY_DATA_LEN = GF_TTY_BASE + 20
    const long TTY_DATA_PTR_HIGH = GF_TTY_BASE + 24
    const long TTY_VERSION = GF_TTY_BASE + 32
    const ubyte TTY_CMD_INT_DISABLE = 0
    const ubyte TTY_CMD_INT_ENABLE = 1
    const ubyte TTY_CMD_WRITE_BUFFER = 2
    const ubyte TTY_CMD_READ_BUFFER = 3

    ; Offsets in an interrupt controller.
    const ubyte PIC_REG_STATUS = 0
    const ubyte PIC_REG_IRQ_PENDING = 4
    const ubyte PIC_REG_IRQ_DISABLE_ALL = 8
    const ubyte PIC_REG_DISABLE = 12
    const ubyte PIC_REG_ENABLE = 16

    ; Offsets in a clock, which counts nanoseconds.
    const ubyte RTC_TIME_LOW = 0
    const ubyte RTC_TIME_HIGH = 4
    const ubyte RTC_ALARM_LOW = 8
    const ubyte RTC_ALARM_HIGH = 12
    const ubyte RTC_IRQ_ENABLED = 16
    const ubyte RTC_CLEAR_ALARM = 20
    const ubyte RTC_ALARM_STATUS = 24
    const ubyte RTC_CLEAR_INTERRUPT = 28

    ; The tags of boot information records.
    const uword BI_LAST = 0
    const uword BI_MACHTYPE = 1
    const uword BI_CPUTYPE = 2
    const uword BI_FPUTYPE = 3
    const uword BI_MMUTYPE = 4
    const uword BI_MEMCHUNK = 5
    const uword BI_RAMDISK = 6
    const uword BI_COMMAND_LINE = 7
    const uword BI_RNG_SEED = 8
    const uword BI_VIRT_QEMU_VERSION = $8000
    const uword BI_VIRT_GF_PIC_BASE = $8001
    const uword BI_VIRT_GF_RTC_BASE = $8002
    const uword BI_VIRT_GF_TTY_BASE = $8003
    const uword BI_VIRT_VIRTIO_BASE = $8004
    const uword BI_VIRT_CTRL_BASE = $8005

    ; The values of BI_MACHTYPE.
    const long MACH_AMIGA = 1
    const long MACH_ATARI = 2
    const long MACH_MAC = 3
    const long MACH_APOLLO = 4
    const long MACH_SUN3 = 5
    const long MACH_MVME147 = 6
    const long MACH_MVME16x = 7
    const long MACH_BVME6000 = 8
    const long MACH_HP300 = 9
    const long MACH_Q40 = 10
    const long MACH_SUN3x = 11
    const long MACH_M54xx = 12
    const long MACH_M5441x = 13
    const long MACH_VIRT = 14

    ; The bits of BI_CPUTYPE.
    const long CPU_FEATURE_68020 = 1
    const long CPU_FEATURE_68030 = 2
    const long CPU_FEATURE_68040 = 4
    const long CPU_FEATURE_68060 = 8
    const long CPU_FEATURE_COLDFIRE = 16

    private ubyte @shared received

    ; Prints a character.
    asmsub chrout(ubyte char @D0) {
        pokel(TTY_PUT_CHAR, char)
    }

    ; Prints a string.
    asmsub puts(str msg @A0) {
        while @(msg) != 0 {
            chrout(@(msg))
            msg++
        }
    }

    ; Whether input is waiting.
    asmsub keypressed() -> bool @Pz {
        return peekl(TTY_BYTES_READY) != 0
    }

    ; Waits for a character and returns it.
    asmsub chrin() -> ubyte @D0 {
        while not keypressed() {
        }
        void input_data(&received, 1)
        return received
    }

    ; Takes up to `maxlen` bytes of the input that is waiting, and returns their number.
    asmsub input_data(long buffer @A0, uword maxlen @D1) -> uword @D0 {
        long ready = peekl(TTY_BYTES_READY)
        if ready < maxlen
            maxlen = lsw(ready)
        read_buffer(buffer, maxlen)
        return maxlen
    }

    ; In assembly, since the device then writes to memory behind the optimizer's back.
    private asmsub read_buffer(long buffer @A0, long count @D0) {
        %asm {{
            move.l  a0,$ff008010
            move.l  d0,$ff008014
            move.l  #3,$ff008008
            rts
        }}
    }

    ; The first boot information record: a tag word, a word with the record's size, and then its data.
    sub bootinfo_ptr() -> long {
        return ((sys.progend() as long) + 1) & -2
    }

    ; The record after this one, or 0 after the last.
    sub bootinfo_next(long ptr) -> long {
        return if peekw(ptr) == BI_LAST then 0 else ptr + peekw(ptr + 2)
    }

    ; Prints each boot information record in hexadecimal, one to a line: the tag, and then the data.
    sub bootinfo_dump() {
        long record = bootinfo_ptr()
        while peekw(record) != BI_LAST {
            print_word(record)
            chrout(':')
            uword offset = 4
            while offset < peekw(record + 2) {
                chrout(' ')
                print_word(record + offset)
                offset += 2
            }
            chrout('\n')
            record = bootinfo_next(record)
        }
    }

    private sub print_word(long address) {
        uword value = peekw(address)
        repeat 4 {
            ubyte digit = msb(value) >> 4
            chrout(digit + if digit < 10 then '0' else 'a' - 10)
            value <<= 4
        }
    }
}

sys {
    const ubyte target = 68

    ; Halts the board. QEMU always exits with status 0; poly8's simulator exits with this one.
    sub exit(ubyte returnvalue) {
        pokel(qemu.CTRL_REG_FEATURES, returnvalue)
        poweroff_system()
    }

    ; Halts the board.
    sub poweroff_system() {
        p8_sys_startup.cleanup_at_exit()
    }

    ; Resets the board, which starts the program again unless QEMU was given -no-reboot.
    sub reset_system() {
        pokel(qemu.CTRL_REG_CMD, qemu.CTRL_CMD_RESET)
        repeat {
        }
    }

    ; Prints a message and ends the program with a status.
    sub die(ubyte code, str message) {
        qemu.puts(message)
        qemu.chrout('\n')
        exit(code)
    }

    ; Waits for a number of sixtieths of a second.
    sub wait(uword jiffies) {
        const long NANOSECONDS = 16666667
        long due = peekl(qemu.GF_RTC_BASE)
        repeat jiffies {
            due += NANOSECONDS
            while peekl(qemu.GF_RTC_BASE) - due < 0 {
            }
        }
    }

    ; Waits for a sixtieth of a second, as the board has no screen.
    sub waitvsync() {
        wait(1)
    }
}

p8_sys_startup {
    ; The CPU runs on for a moment after the command to halt.
    asmsub cleanup_at_exit() {
        %asm {{
            moveq   #2,d0
            move.l  d0,$ff009004
            bra     *
        }}
    }
}
