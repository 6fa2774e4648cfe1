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
    private uword[16] levels                ; the volumes that the envelopes have reached, in 256ths

    ; Makes all voices silent. The chip follows at the next update.
    sub init() {
        for offset in len(storage) - 1 downto 0
            storage[offset] = 0
        end_envelopes()
    }

    private sub end_envelopes() {
        for voice_num in 15 downto 0
            states[voice_num] = EnvelopeState::OFF
    }

    ; Where a voice starts in `storage`.
    private sub place_of(ubyte voice_num) -> ubyte {
        return voice_num * sizeof(Voice)
    }

    ; Disables all voices at once.
    sub off() {
        end_envelopes()
        for offset in 15 * sizeof(Voice) downto 0 step -sizeof(Voice)
            storage[offset + offsetof(Voice.channels)] = DISABLED
        void update()
    }

    ; A voice's settings, which a program may change.
    sub getvoice(ubyte voice_num) -> ^^Voice {
        return &storage + place_of(voice_num) as ^^Voice
    }

    ; Sets a voice's speakers, volume (0 to 63), waveform and pulse width (0 to 63), and ends its envelope.
    sub voice(ubyte voice_num, ubyte channels, ubyte volume, ubyte waveform, ubyte pulsewidth) {
        if voice_num > 15
            return
        sys.irqsafe_set_irqd()
        ubyte place = place_of(voice_num)
        storage[place + offsetof(Voice.channels)] = channels
        storage[place + offsetof(Voice.waveform)] = waveform
        storage[place + offsetof(Voice.pulsewidth)] = pulsewidth & 63
        psg2.volume(voice_num, volume & 63)
        sys.irqsafe_clear_irqd()
    }

    ; Sets a voice's frequency, in units of 0.3725 hertz.
    sub frequency(ubyte voice_num, uword freq) {
        ubyte place = place_of(voice_num)
        storage[place + offsetof(Voice.frequency)] = lsb(freq)
        storage[place + offsetof(Voice.frequency) + 1] = msb(freq)
    }

    ; Sets a voice's volume and the peak of its envelopes, from 0 to 63, and ends the one that is running.
    sub volume(ubyte voice_num, ubyte vol) {
        states[voice_num] = EnvelopeState::OFF
        peaks[voice_num] = vol
        storage[place_of(voice_num) + offsetof(Voice.volume)] = vol
    }

    ; Starts an envelope from silence. A ramp takes 256 / speed ticks, rounded up, or one for 255; a speed of 0 holds
    ; the envelope there. Between the ramps the peak lasts for `sustain` + 2 ticks.
    sub envelope(ubyte voice_num, ubyte attack, ubyte sustain, ubyte release) {
        states[voice_num] = EnvelopeState::OFF
        levels[voice_num] = 0
        attacks[voice_num] = attack
        sustains[voice_num] = sustain
        releases[voice_num] = release
        storage[place_of(voice_num) + offsetof(Voice.volume)] = 0
        states[voice_num] = EnvelopeState::ATTACK
    }

    ; Advances all envelopes by a tick, sends the voices to the chip and returns true. It is fit to be an interrupt
    ; handler.
    sub update() -> bool {
        ubyte control = cx16.VERA_CTRL
        cx16.VERA_CTRL = 0
        uword address = cx16.VERA_ADDR
        ubyte bank = cx16.VERA_ADDR_H
        cx16.VERA_ADDR = lsw(cx16.VERA_PSG_BASE)
        cx16.VERA_ADDR_H = prog8_vera.STEP_1 | 1
        ubyte offset = 0
        for number in 0 to 15 {
            if states[number] != EnvelopeState::OFF and advance(number)
                storage[offset + offsetof(Voice.volume)] = msb(levels[number])
            if storage[offset + offsetof(Voice.channels)] == DISABLED {
                repeat 4
                    cx16.VERA_DATA0 = 0
            } else {
                cx16.VERA_DATA0 = storage[offset + offsetof(Voice.frequency)]
                cx16.VERA_DATA0 = storage[offset + offsetof(Voice.frequency) + 1]
                cx16.VERA_DATA0 = storage[offset + offsetof(Voice.volume)] & 63 | storage[offset]
                cx16.VERA_DATA0 = storage[offset + offsetof(Voice.pulsewidth)] & 63
                    | storage[offset + offsetof(Voice.waveform)]
            }
            offset += sizeof(Voice)
        }
        cx16.VERA_ADDR = address
        cx16.VERA_ADDR_H = bank
        cx16.VERA_CTRL = control
        return true
    }

    ; Tells whether it has set the level. A phase that is found to be over takes a tick to give way to the next.
    private sub advance(ubyte number) -> bool {
        uword level = levels[number]
        ubyte peak = peaks[number]
        when states[number] {
            EnvelopeState::ATTACK -> if msb(level) < peak {
                level += ramp(peak, attacks[number])
                levels[number] = if msb(level) < peak then level else mkword(peak, 0)
                return true
            }
            EnvelopeState::SUSTAIN -> if sustains[number] != 0 {
                sustains[number]--
                return false
            }
            else -> if level != 0 {
                level -= ramp(peak, releases[number])
                if_cc
                    level = 0
                levels[number] = level
                return true
            }
        }
        states[number] = (states[number] + 1) & 3
        return false
    }

    ; The change of level in one tick.
    private sub ramp(ubyte peak, ubyte speed) -> uword {
        return if speed == 255 then mkword(peak, 0) else (peak as uword) * speed
    }
}
