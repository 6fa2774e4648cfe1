; The sixteen virtual registers, with a name for each way to view them.
%option no_symbol_prefixing, ignore_unused

cx16 {
    %option merge

    private const pointer LOW = P8_REGISTERS + P8_LOW_BYTE
    private const pointer HIGH = P8_REGISTERS + 1 - P8_LOW_BYTE

    &uword r0 = P8_REGISTERS + 0
    &word r0s = P8_REGISTERS + 0
    &ubyte r0L = LOW + 0
    &ubyte r0H = HIGH + 0
    &byte r0sL = LOW + 0
    &byte r0sH = HIGH + 0
    &bool r0bL = LOW + 0
    &bool r0bH = HIGH + 0
    &long r0r1sl = P8_REGISTERS + 0
    &uword r1 = P8_REGISTERS + 2
    &word r1s = P8_REGISTERS + 2
    &ubyte r1L = LOW + 2
    &ubyte r1H = HIGH + 2
    &byte r1sL = LOW + 2
    &byte r1sH = HIGH + 2
    &bool r1bL = LOW + 2
    &bool r1bH = HIGH + 2
    &uword r2 = P8_REGISTERS + 4
    &word r2s = P8_REGISTERS + 4
    &ubyte r2L = LOW + 4
    &ubyte r2H = HIGH + 4
    &byte r2sL = LOW + 4
    &byte r2sH = HIGH + 4
    &bool r2bL = LOW + 4
    &bool r2bH = HIGH + 4
    &long r2r3sl = P8_REGISTERS + 4
    &uword r3 = P8_REGISTERS + 6
    &word r3s = P8_REGISTERS + 6
    &ubyte r3L = LOW + 6
    &ubyte r3H = HIGH + 6
    &byte r3sL = LOW + 6
    &byte r3sH = HIGH + 6
    &bool r3bL = LOW + 6
    &bool r3bH = HIGH + 6
    &uword r4 = P8_REGISTERS + 8
    &word r4s = P8_REGISTERS + 8
    &ubyte r4L = LOW + 8
    &ubyte r4H = HIGH + 8
    &byte r4sL = LOW + 8
    &byte r4sH = HIGH + 8
    &bool r4bL = LOW + 8
    &bool r4bH = HIGH + 8
    &long r4r5sl = P8_REGISTERS + 8
    &uword r5 = P8_REGISTERS + 10
    &word r5s = P8_REGISTERS + 10
    &ubyte r5L = LOW + 10
    &ubyte r5H = HIGH + 10
    &byte r5sL = LOW + 10
    &byte r5sH = HIGH + 10
    &bool r5bL = LOW + 10
    &bool r5bH = HIGH + 10
    &uword r6 = P8_REGISTERS + 12
    &word r6s = P8_REGISTERS + 12
    &ubyte r6L = LOW + 12
    &ubyte r6H = HIGH + 12
    &byte r6sL = LOW + 12
    &byte r6sH = HIGH + 12
    &bool r6bL = LOW + 12
    &bool r6bH = HIGH + 12
    &long r6r7sl = P8_REGISTERS + 12
    &uword r7 = P8_REGISTERS + 14
    &word r7s = P8_REGISTERS + 14
    &ubyte r7L = LOW + 14
    &ubyte r7H = HIGH + 14
    &byte r7sL = LOW + 14
    &byte r7sH = HIGH + 14
    &bool r7bL = LOW + 14
    &bool r7bH = HIGH + 14
    &uword r8 = P8_REGISTERS + 16
    &word r8s = P8_REGISTERS + 16
    &ubyte r8L = LOW + 16
    &ubyte r8H = HIGH + 16
    &byte r8sL = LOW + 16
    &byte r8sH = HIGH + 16
    &bool r8bL = LOW + 16
    &bool r8bH = HIGH + 16
    &long r8r9sl = P8_REGISTERS + 16
    &uword r9 = P8_REGISTERS + 18
    &word r9s = P8_REGISTERS + 18
    &ubyte r9L = LOW + 18
    &ubyte r9H = HIGH + 18
    &byte r9sL = LOW + 18
    &byte r9sH = HIGH + 18
    &bool r9bL = LOW + 18
    &bool r9bH = HIGH + 18
    &uword r10 = P8_REGISTERS + 20
    &word r10s = P8_REGISTERS + 20
    &ubyte r10L = LOW + 20
    &ubyte r10H = HIGH + 20
    &byte r10sL = LOW + 20
    &byte r10sH = HIGH + 20
    &bool r10bL = LOW + 20
    &bool r10bH = HIGH + 20
    &long r10r11sl = P8_REGISTERS + 20
    &uword r11 = P8_REGISTERS + 22
    &word r11s = P8_REGISTERS + 22
    &ubyte r11L = LOW + 22
    &ubyte r11H = HIGH + 22
    &byte r11sL = LOW + 22
    &byte r11sH = HIGH + 22
    &bool r11bL = LOW + 22
    &bool r11bH = HIGH + 22
    &uword r12 = P8_REGISTERS + 24
    &word r12s = P8_REGISTERS + 24
    &ubyte r12L = LOW + 24
    &ubyte r12H = HIGH + 24
    &byte r12sL = LOW + 24
    &byte r12sH = HIGH + 24
    &bool r12bL = LOW + 24
    &bool r12bH = HIGH + 24
    &long r12r13sl = P8_REGISTERS + 24
    &uword r13 = P8_REGISTERS + 26
    &word r13s = P8_REGISTERS + 26
    &ubyte r13L = LOW + 26
    &ubyte r13H = HIGH + 26
    &byte r13sL = LOW + 26
    &byte r13sH = HIGH + 26
    &bool r13bL = LOW + 26
    &bool r13bH = HIGH + 26
    &uword r14 = P8_REGISTERS + 28
    &word r14s = P8_REGISTERS + 28
    &ubyte r14L = LOW + 28
    &ubyte r14H = HIGH + 28
    &byte r14sL = LOW + 28
    &byte r14sH = HIGH + 28
    &bool r14bL = LOW + 28
    &bool r14bH = HIGH + 28
    &long r14r15sl = P8_REGISTERS + 28
    &uword r15 = P8_REGISTERS + 30
    &word r15s = P8_REGISTERS + 30
    &ubyte r15L = LOW + 30
    &ubyte r15H = HIGH + 30
    &byte r15sL = LOW + 30
    &byte r15sH = HIGH + 30
    &bool r15bL = LOW + 30
    &bool r15bH = HIGH + 30

    private &ubyte[32] register_bytes = P8_REGISTERS
    private ubyte[32] @scratch saved_registers

    ; Saves r0 to r15, for instance in an interrupt handler. There is room for one copy.
    asmsub save_virtual_registers() clobbers(A,Y) {
        for index in 32 downto 1
            saved_registers[index - 1] = register_bytes[index - 1]
    }

    ; Restores what save_virtual_registers saved.
    asmsub restore_virtual_registers() clobbers(A,Y) {
        for index in 32 downto 1
            register_bytes[index - 1] = saved_registers[index - 1]
    }
}
