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

    private const ubyte RESTING = 0
    private const ubyte ATTACK = 1
    private const ubyte SUSTAIN = 2
    private const ubyte RELEASE = 3

    bool[16] voice_enabled
    ubyte[16] envelope_states
    uword[16] @nosplit envelope_volumes     ; in 256ths
    ubyte[16] envelope_maxvolumes
    ubyte[16] envelope_attacks
    ubyte[16] envelope_sustains
    ubyte[16] envelope_releases

    private sub aim(ubyte voice_num, ubyte register) {
        prog8_vera.aim(1, lsw(cx16.VERA_PSG_BASE) | voice_num * 4 + register)
    }

    ; Sets the lower six bits of a register.
    private sub set_level(ubyte voice_num, ubyte register, ubyte level) {
        aim(voice_num, register)
        cx16.VERA_DATA0 = cx16.VERA_DATA0 & $c0 | level & 63
    }

    ; Silences and disables all voices.
    sub init() {
        for voice_num in 15 downto 0
            voice(voice_num, DISABLED, 0, PULSE, 0)
    }

    ; Sets a voice's speakers, volume (0 to 63), waveform and pulse width (0 to 63), and ends its envelope.
    sub voice(ubyte voice_num, ubyte channel, ubyte vol, ubyte waveform, ubyte pulsewidth) {
        envelope_states[voice_num] = RESTING
        voice_enabled[voice_num] = channel != DISABLED
        aim(voice_num, 3)
        cx16.VERA_DATA0 = waveform | pulsewidth
        cx16.VERA_ADDR_L--
        cx16.VERA_DATA0 = if channel == DISABLED then 0 else channel
        volume(voice_num, vol)
    }

    ; Sets a voice's frequency, in units of 0.3725 hertz.
    sub freq(ubyte voice_num, uword vera_freq) {
        aim(voice_num, 0)
        cx16.VERA_DATA0 = lsb(vera_freq)
        cx16.VERA_ADDR_L++
        cx16.VERA_DATA0 = msb(vera_freq)
    }

    ; Sets a voice's volume, from 0 to 63, and ends its envelope.
    sub volume(ubyte voice_num, ubyte vol) {
        envelope_states[voice_num] = RESTING
        envelope_volumes[voice_num] = mkword(vol, 0)
        envelope_maxvolumes[voice_num] = vol
        set_level(voice_num, 2, vol)
    }

    ; Sets a voice's pulse width, from 0 to 63.
    sub pulse_width(ubyte voice_num, ubyte pw) {
        set_level(voice_num, 3, pw)
    }

    ; Starts an envelope. Each tick the volume rises by attack / 4, and after `sustain` ticks falls by release / 4.
    sub envelope(ubyte voice_num, ubyte maxvolume, ubyte attack, ubyte sustain, ubyte release) {
        envelope_states[voice_num] = RESTING
        envelope_volumes[voice_num] = 0
        envelope_maxvolumes[voice_num] = min(maxvolume, 63)
        envelope_attacks[voice_num] = attack
        envelope_sustains[voice_num] = sustain
        envelope_releases[voice_num] = release
        envelope_states[voice_num] = ATTACK
    }

    ; Silences all voices.
    sub silent() {
        for voice_num in 15 downto 0
            volume(voice_num, 0)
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
            if envelope_states[number] != RESTING and voice_enabled[number] {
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
        uword level = envelope_volumes[number]
        when envelope_states[number] {
            ATTACK -> {
                level += (envelope_attacks[number] as uword) * 64
                if msb(level) >= envelope_maxvolumes[number] {
                    level = mkword(envelope_maxvolumes[number], 0)
                    envelope_states[number] = SUSTAIN
                }
            }
            SUSTAIN -> {
                if envelope_sustains[number] == 0
                    envelope_states[number] = RELEASE
                else
                    envelope_sustains[number]--
            }
            else -> {
                level -= (envelope_releases[number] as uword) * 64
                if msb(level) >= 64 {
                    level = 0
                    envelope_states[number] = RESTING
                }
            }
        }
        envelope_volumes[number] = level
    }
}
