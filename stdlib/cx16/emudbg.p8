; The debugging registers of the X16's emulators. The routines do nothing on a real machine.
%option ignore_unused

emudbg {
    const uword EMU_BASE = $9fb0
    &ubyte EMU_DBG_HOTKEY_ENABLED = EMU_BASE + 0
    &ubyte EMU_LOG_VIDEO = EMU_BASE + 1
    &ubyte EMU_LOG_KEYBOARD = EMU_BASE + 2
    &ubyte EMU_ECHO_MODE = EMU_BASE + 3
    &ubyte EMU_SAVE_ON_EXIT = EMU_BASE + 4
    &ubyte EMU_RECORD_GIF = EMU_BASE + 5
    &ubyte EMU_RECORD_WAV = EMU_BASE + 6
    &ubyte EMU_CMDKEYS_DISABLED = EMU_BASE + 7
    &ubyte EMU_CPUCLK_L = EMU_BASE + 8
    &ubyte EMU_CPUCLK_M = EMU_BASE + 9
    &ubyte EMU_CPUCLK_H = EMU_BASE + 10
    &ubyte EMU_CPUCLK_U = EMU_BASE + 11
    &ubyte EMU_CPUCLK_RESET = EMU_BASE + 8
    &ubyte EMU_DBGOUT1 = EMU_BASE + 9
    &ubyte EMU_DBGOUT2 = EMU_BASE + 10
    &ubyte EMU_CHROUT = EMU_BASE + 11
    &ubyte EMU_KEYMAP = EMU_BASE + 13
    &ubyte EMU_EMU_DETECT1 = EMU_BASE + 14
    &ubyte EMU_EMU_DETECT2 = EMU_BASE + 15

    ; Whether the program is running in an emulator.
    sub is_emulator() -> bool {
        return EMU_EMU_DETECT1 == '1' and EMU_EMU_DETECT2 == '6'
    }

    ; Writes an ISO character to the emulator's console.
    sub console_chrout(ubyte char) {
        if is_emulator()
            EMU_CHROUT = char
    }

    ; Starts a new line on the emulator's console.
    sub console_nl() {
        console_chrout(10)
    }

    ; Writes an ISO string to the emulator's console.
    sub console_write(str isoString) {
        if not is_emulator()
            return
        while @(isoString) != 0 {
            EMU_CHROUT = @(isoString)
            isoString++
        }
    }

    ; Shows a value on the emulator's console as "User debug 1".
    sub console_value1(ubyte value) {
        if is_emulator()
            EMU_DBGOUT1 = value
    }

    ; Shows a value on the emulator's console as "User debug 2".
    sub console_value2(ubyte value) {
        if is_emulator()
            EMU_DBGOUT2 = value
    }

    ; Sets the emulator's count of cycles to 0.
    sub reset_cpu_cycles() {
        if is_emulator()
            EMU_CPUCLK_RESET = 0
    }

    ; The emulator's count of cycles.
    asmsub cpu_cycles() -> long @R0R1 {
        ubyte low = EMU_CPUCLK_L            ; reading this byte holds the others
        return mklong(EMU_CPUCLK_U, EMU_CPUCLK_H, EMU_CPUCLK_M, low)
    }
}
