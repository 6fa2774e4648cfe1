; VERA's sixteen sound voices, kept in memory and sent to the chip by `update`, with volume envelopes.
%option ignore_unused

psg2 {
    const ubyte PULSE = $00
    const ubyte SQUARE = $00
    const ubyte SAWTOOTH = $40
    const ubyte TRIANGLE = $80
    const ubyte NOISE = $c0
    const ubyte DISABLED = $00
    const ubyte LEFT = $40
    const ubyte RIGHT = $80
    const ubyte BOTH = $c0

    enum EnvelopeState { OFF, ATTACK, SUSTAIN, RELEASE }

    struct Voice {
        ubyte channels
        ubyte volume
        ubyte waveform
        ubyte pulsewidth
        uword frequency
    }

    private ubyte[16 * sizeof(Voice)] storage
    ^^Voice voices = &storage as ^^Voice

    private ubyte[16] states, peaks, attacks, sustains, releases
    private ubyte[16] progress              ; of a ramp, from 0 to 255

    ; Makes all voices silent. The chip follows at the next update.
    sub init() {
        for voice_num in 15 downto 0 {
            voice(voice_num, DISABLED, 0, PULSE, 0)
            frequency(voice_num, 0)
        }
    }

    ; Silences all voices at once.
    sub off() {
        for voice_num in 15 downto 0
            voice(voice_num, DISABLED, 0, PULSE, 0)
        void update()
    }

    ; A voice's settings, which a program may change.
    sub getvoice(ubyte voice_num) -> ^^Voice {
        return &storage + voice_num * sizeof(Voice) as ^^Voice
    }

    ; Sets a voice's speakers, volume (0 to 63), waveform and pulse width (0 to 63), and ends its envelope.
    sub voice(ubyte voice_num, ubyte channels, ubyte volume, ubyte waveform, ubyte pulsewidth) {
        psg2.volume(voice_num, volume)
        ^^Voice settings = getvoice(voice_num)
        settings.channels = channels
        settings.waveform = waveform
        settings.pulsewidth = pulsewidth
    }

    ; Sets a voice's frequency, in units of 0.3725 hertz.
    sub frequency(ubyte voice_num, uword freq) {
        ^^Voice settings = getvoice(voice_num)
        settings.frequency = freq
    }

    ; Sets a voice's volume and the peak of its envelopes, from 0 to 63, and ends the one that is running.
    sub volume(ubyte voice_num, ubyte vol) {
        states[voice_num] = EnvelopeState::OFF
        peaks[voice_num] = vol
        ^^Voice settings = getvoice(voice_num)
        settings.volume = vol
    }

    ; Starts an envelope. A ramp takes 256 / speed ticks, rounded up, or one for 255; the peak lasts `sustain` ticks.
    ; A 0 holds the envelope in that phase.
    sub envelope(ubyte voice_num, ubyte attack, ubyte sustain, ubyte release) {
        states[voice_num] = EnvelopeState::OFF
        ^^Voice settings = getvoice(voice_num)
        settings.volume = 0
        progress[voice_num] = 0
        attacks[voice_num] = attack
        sustains[voice_num] = sustain
        releases[voice_num] = release
        states[voice_num] = EnvelopeState::ATTACK
    }

    ; Advances all envelopes by a tick, sends the voices to the chip and returns true. It is fit to be an interrupt
    ; handler.
    sub update() -> bool {
        ubyte control = cx16.VERA_CTRL
        cx16.VERA_CTRL = 0
        uword address = cx16.VERA_ADDR
        ubyte bank = cx16.VERA_ADDR_H
        prog8_vera.aim(prog8_vera.STEP_1 | 1, lsw(cx16.VERA_PSG_BASE))
        ubyte offset = 0
        for number in 0 to 15 {
            if states[number] != EnvelopeState::OFF
                storage[offset + offsetof(Voice.volume)] = advance(number)
            cx16.VERA_DATA0 = storage[offset + offsetof(Voice.frequency)]
            cx16.VERA_DATA0 = storage[offset + offsetof(Voice.frequency) + 1]
            cx16.VERA_DATA0 = storage[offset] | storage[offset + offsetof(Voice.volume)] & 63
            cx16.VERA_DATA0 = storage[offset + offsetof(Voice.waveform)] | storage[offset + offsetof(Voice.pulsewidth)]
            offset += sizeof(Voice)
        }
        cx16.VERA_ADDR = address
        cx16.VERA_ADDR_H = bank
        cx16.VERA_CTRL = control
        return true
    }

    ; Gives the new volume.
    private sub advance(ubyte number) -> ubyte {
        ubyte peak = peaks[number]
        if states[number] == EnvelopeState::SUSTAIN {
            if sustains[number] == 1
                states[number] = EnvelopeState::RELEASE
            else if sustains[number] != 0
                sustains[number]--
            return peak
        }
        bool rising = states[number] == EnvelopeState::ATTACK
        ubyte speed = if rising then attacks[number] else releases[number]
        ubyte reached = progress[number] + speed
        ubyte covered = msb((reached as uword) * peak)
        if reached < speed or speed == 255 {
            reached = 0
            covered = peak
            states[number] = if rising then EnvelopeState::SUSTAIN else EnvelopeState::OFF
        }
        progress[number] = reached
        return if rising then covered else peak - covered
    }
}
