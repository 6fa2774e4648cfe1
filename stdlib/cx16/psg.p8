; VERA's sixteen sound voices, with volume envelopes. `psg2` has simpler timing.
%option ignore_unused

psg {
    const ubyte PULSE = $00
    const ubyte SAWTOOTH = $40
    const ubyte TRIANGLE = $80
    const ubyte NOISE = $c0
    const ubyte LEFT = $40
    const ubyte RIGHT = $80
    const ubyte DISABLED = $ff

    private const ubyte ATTACK = 0
    private const ubyte SUSTAIN = 1
    private const ubyte RELEASE = 2         ; lasts until the next envelope, at a speed of 0 once the voice is silent
    private const ubyte RESTING = 255

    bool[16] voice_enabled
    ubyte[16] envelope_states
    uword[16] envelope_volumes              ; in 256ths
    ubyte[16] envelope_maxvolumes
    ubyte[16] envelope_attacks
    ubyte[16] envelope_sustains
    ubyte[16] envelope_releases

    private sub aim(ubyte voice_num, ubyte register) {
        cx16.VERA_CTRL = 0
        cx16.VERA_ADDR_L = lsb(cx16.VERA_PSG_BASE) + register + voice_num * 4
        cx16.VERA_ADDR_M = msb(lsw(cx16.VERA_PSG_BASE))
        cx16.VERA_ADDR_H = 1
    }

    ; Sets the lower six bits of a register.
    private sub set_level(ubyte voice_num, ubyte register, ubyte level) {
        aim(voice_num, register)
        cx16.VERA_DATA0 = cx16.VERA_DATA0 & $c0 | level
    }

    ; Marks all voices as disabled, so that `silent` and the envelopes leave them alone. It does not touch the chip.
    sub init() {
        for voice_num in 15 downto 0
            voice_enabled[voice_num] = false
    }

    ; Sets a voice's speakers, volume (0 to 63), waveform and pulse width (0 to 63), and ends its envelope.
    sub voice(ubyte voice_num, ubyte channel, ubyte vol, ubyte waveform, ubyte pulsewidth) {
        sys.irqsafe_set_irqd()
        aim(voice_num, 2)
        bool enabled = channel != DISABLED
        if enabled {
            cx16.VERA_DATA0 = channel | vol
            cx16.VERA_ADDR_L++
            cx16.VERA_DATA0 = waveform | pulsewidth
        } else {
            vol = 0
            cx16.VERA_DATA0 = 0
        }
        voice_enabled[voice_num] = enabled
        envelope_states[voice_num] = RESTING
        envelope_volumes[voice_num] = mkword(vol, 0)
        envelope_maxvolumes[voice_num] = vol
        sys.irqsafe_clear_irqd()
    }

    ; Sets a voice's frequency, in units of 0.3725 hertz.
    sub freq(ubyte voice_num, uword vera_freq) {
        sys.irqsafe_set_irqd()
        aim(voice_num, 1)
        cx16.VERA_DATA0 = msb(vera_freq)
        cx16.VERA_ADDR_L--
        cx16.VERA_DATA0 = lsb(vera_freq)
        sys.irqsafe_clear_irqd()
    }

    ; Sets a voice's volume, from 0 to 63. A running envelope goes on from there.
    sub volume(ubyte voice_num, ubyte vol) {
        envelope_volumes[voice_num] = mkword(vol, 0)
        envelope_maxvolumes[voice_num] = vol
        set_level(voice_num, 2, vol)
    }

    ; Sets a voice's pulse width, from 0 to 63.
    sub pulse_width(ubyte voice_num, ubyte pw) {
        set_level(voice_num, 3, pw)
    }

    ; Starts an envelope from the present volume. Each tick that rises by attack / 4, or at once for 0, up to
    ; `maxvolume` (0 to 63). After `sustain` ticks it falls by release / 4.
    sub envelope(ubyte voice_num, ubyte maxvolume, ubyte attack, ubyte sustain, ubyte release) {
        envelope_states[voice_num] = RESTING
        if msb(envelope_volumes[voice_num]) >= maxvolume
            envelope_volumes[voice_num] = mkword(maxvolume, 0)
        envelope_maxvolumes[voice_num] = maxvolume
        envelope_attacks[voice_num] = attack
        envelope_sustains[voice_num] = sustain
        envelope_releases[voice_num] = release
        envelope_states[voice_num] = ATTACK
    }

    ; Silences the voices that are enabled, and ends their envelopes.
    sub silent() {
        for voice_num in 15 downto 0 {
            if voice_enabled[voice_num] {
                envelope_states[voice_num] = RESTING
                volume(voice_num, 0)
            }
        }
    }

    ; Advances all envelopes by a tick, and returns true. It is fit to be an interrupt handler.
    sub envelopes_irq() -> bool {
        ubyte control = cx16.VERA_CTRL
        cx16.VERA_CTRL = 0
        uword address = cx16.VERA_ADDR
        ubyte bank = cx16.VERA_ADDR_H
        cx16.VERA_ADDR_M = msb(lsw(cx16.VERA_PSG_BASE))
        cx16.VERA_ADDR_H = 1
        for number in 15 downto 0 {
            if voice_enabled[number] {
                advance(number)
                cx16.VERA_ADDR_L = lsb(cx16.VERA_PSG_BASE) + 2 + number * 4
                cx16.VERA_DATA0 = cx16.VERA_DATA0 & $c0 | msb(envelope_volumes[number])
            }
        }
        cx16.VERA_ADDR = address
        cx16.VERA_ADDR_H = bank
        cx16.VERA_CTRL = control
        return true
    }

    private sub advance(ubyte number) {
        ubyte state = envelope_states[number]
        if state == SUSTAIN {
            if envelope_sustains[number] == 0
                envelope_states[number]++
            else
                envelope_sustains[number]--
            return
        }
        if state == RESTING
            return

        ubyte speed = if state == ATTACK then envelope_attacks[number] else envelope_releases[number]
        uword change = mkword(speed, 0) >> 2
        uword level = envelope_volumes[number]
        if state == ATTACK {
            level += change
            if speed == 0 or msb(level) > envelope_maxvolumes[number] {
                level = mkword(envelope_maxvolumes[number], 0)
                envelope_states[number]++
            }
        } else {
            level -= change
            if msb(level) >= 64 {
                level = 0
                envelope_releases[number] = 0
            }
        }
        envelope_volumes[number] = level
    }
}
