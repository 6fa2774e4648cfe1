; Simple sounds from the Mega Drive's PSG. Notes are MIDI's, from 45 to 108: 60 is middle C and 69 is 440 Hz on an NTSC
; console.
%option no_symbol_prefixing, ignore_unused

tones {
    ; The channels.
    const ubyte PULSE1 = 0
    const ubyte PULSE2 = 1
    const ubyte PULSE3 = 2
    const ubyte NOISE = 3

    private const ubyte LOWEST_NOTE = 45
    private const ubyte PITCH = $80
    private const ubyte QUIETNESS = $90
    private const ubyte WHITE = 4

    ; The PSG's clock divided by 32 times the frequency, for the lowest octave.
    private uword[12] periods = [1017, 960, 906, 855, 807, 762, 719, 679, 641, 605, 571, 539]

    ; Plays a note until `stop`, at a volume of 0 to 15. The noise has three pitches: below 60, below 84, and the rest.
    sub play(ubyte channel, ubyte note, ubyte volume) {
        channel &= 3
        sega.tone_frames[channel] = 0
        if channel == NOISE {
            sega.PSG = PITCH | NOISE << 5 | WHITE | (if note < 60 then 2 else if note < 84 then 1 else 0)
        } else {
            note = max(note, LOWEST_NOTE) - LOWEST_NOTE
            uword period = ((periods[note % 12] << 1 >> (note / 12)) + 1) >> 1
            write_pair(PITCH | channel << 5 | lsb(period) & 15, lsb(period >> 4))
        }
        sega.PSG = QUIETNESS | channel << 5 | ~volume & 15
    }

    ; The frame interrupt must not speak to the PSG in between.
    private asmsub write_pair(ubyte first @D0, ubyte second @D1) {
        %asm {{
            move.w  sr,-(sp)
            or.w    #$0700,sr
            move.b  d0,sega.PSG
            move.b  d1,sega.PSG
            move.w  (sp)+,sr
            rts
        }}
    }

    ; Plays a note that ends by itself after `length` sixteenths of a second, 1 to 16.
    sub beep(ubyte channel, ubyte note, ubyte length) {
        play(channel, note, 13)
        sega.tone_frames[channel & 3] = (clamp(length, 1, 16) * 15 + 2) >> 2
    }

    ; Silences a channel.
    sub stop(ubyte channel) {
        sega.PSG = QUIETNESS | (channel & 3) << 5 | 15
    }
}
