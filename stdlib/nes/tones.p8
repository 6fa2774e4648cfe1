; Simple sounds on the NES. Notes are MIDI's, from 33 to 108: 60 is middle C and 69 is 440 Hz on an NTSC console.
%option no_symbol_prefixing, ignore_unused

tones {
    ; The channels.
    const ubyte PULSE1 = 0
    const ubyte PULSE2 = 1
    const ubyte TRIANGLE = 2
    const ubyte NOISE = 3

    private const ubyte LOWEST_NOTE = 33
    private const ubyte SQUARE = $80
    private const ubyte STEADY = $30        ; neither the length counter nor the envelope runs
    private const ubyte LONGEST = $08
    private const ubyte NO_SWEEP = $08

    ; The CPU's clock divided by 16 times the frequency, for the lowest octave.
    private uword[12] periods = [2034, 1920, 1812, 1710, 1614, 1524, 1438, 1357, 1281, 1209, 1141, 1077]
    private &ubyte[16] registers = $4000
    private ubyte triangle_high             ; the high bits of its period

    private sub start(ubyte channel, ubyte note, ubyte control) {
        ubyte at = channel << 2
        uword period = 15 - (note >> 3 & 15)
        if channel != NOISE {
            note = max(note, LOWEST_NOTE) - LOWEST_NOTE
            ubyte octave = note / 12
            if channel == TRIANGLE
                octave++
            period = ((periods[note % 12] << 1 >> octave) - 1) >> 1
        }
        registers[at] = control
        registers[at + 1] = NO_SWEEP
        registers[at + 2] = lsb(period)
        registers[at + 3] = msb(period) | LONGEST
        if channel == TRIANGLE
            triangle_high = msb(period)
    }

    ; Plays a note until `stop`, at a volume of 0 to 15. The triangle has only one volume.
    sub play(ubyte channel, ubyte note, ubyte volume) {
        start(channel, note, if channel == TRIANGLE then $ff else SQUARE | STEADY | volume & 15)
    }

    ; Plays a note that ends by itself after `length` sixteenths of a second, 1 to 16. The triangle's last at most 8.
    sub beep(ubyte channel, ubyte note, ubyte length) {
        length = clamp(length, 1, 16)
        start(channel, note, if channel == TRIANGLE then min(length, 8) * 15 else SQUARE | length - 1)
    }

    ; Silences a channel.
    sub stop(ubyte channel) {
        if channel != TRIANGLE {
            registers[channel << 2] = STEADY
            return
        }

        ; Its counter takes the new length only after a write to the last register. Until then the pitch must stay.
        apu.TRIANGLE_CONTROL = 0
        apu.TRIANGLE_HIGH = triangle_high
    }
}
