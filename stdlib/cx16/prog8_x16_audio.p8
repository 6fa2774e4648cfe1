; The X16's audio ROM, in bank 10. A result in the carry is true if the call failed.
%option no_symbol_prefixing, ignore_unused

cx16 {
    %option merge

    ; Silences both sound chips and loads the default patches.
    extsub @bank 10 $c09f = audio_init() clobbers(A,X,Y) -> bool @Pc

    ; Plays a frequency in hertz on an FM channel.
    extsub @bank 10 $c000 = bas_fmfreq(ubyte channel @A, uword freq @XY,
            bool noretrigger @Pc) clobbers(A,X,Y) -> bool @Pc
    ; Plays a note, numbered as in BASIC, on an FM channel.
    extsub @bank 10 $c003 = bas_fmnote(ubyte channel @A, ubyte note @X, ubyte fracsemitone @Y,
            bool noretrigger @Pc) clobbers(A,X,Y) -> bool @Pc
    ; Sets the speed and depth of the FM vibrato.
    extsub @bank 10 $c009 = bas_fmvib(ubyte speed @A, ubyte depth @X) clobbers(A,X,Y) -> bool @Pc
    ; Plays a string of notes on the FM chip.
    extsub @bank 10 $c006 = bas_fmplaystring(ubyte length @A, str string @XY) clobbers(A,X,Y)
    ; Starts a string of notes together on the FM chip.
    extsub @bank 10 $c08d = bas_fmchordstring(ubyte length @A, str string @XY) clobbers(A,X,Y)
    ; Selects the channel for the strings of notes.
    extsub @bank 10 $c00c = bas_playstringvoice(ubyte channel @A) clobbers(Y)
    ; Plays a frequency in hertz on a PSG voice.
    extsub @bank 10 $c00f = bas_psgfreq(ubyte voice @A, uword freq @XY) clobbers(A,X,Y) -> bool @Pc
    ; Plays a note, numbered as in BASIC, on a PSG voice.
    extsub @bank 10 $c012 = bas_psgnote(ubyte voice @A, ubyte note @X,
            ubyte fracsemitone @Y) clobbers(A,X,Y) -> bool @Pc
    ; Sets a PSG voice's waveform and pulse width.
    extsub @bank 10 $c015 = bas_psgwav(ubyte voice @A, ubyte waveform @X) clobbers(A,X,Y) -> bool @Pc
    ; Plays a string of notes on the PSG.
    extsub @bank 10 $c018 = bas_psgplaystring(ubyte length @A, str string @XY) clobbers(A,X,Y)
    ; Starts a string of notes together on the PSG.
    extsub @bank 10 $c090 = bas_psgchordstring(ubyte length @A, str string @XY) clobbers(A,X,Y)

    ; Converts a BASIC note to an FM key code.
    extsub @bank 10 $c01b = notecon_bas2fm(ubyte note @X) clobbers(A) -> ubyte @X, bool @Pc
    ; Converts a BASIC note to a MIDI note.
    extsub @bank 10 $c01e = notecon_bas2midi(ubyte note @X) clobbers(A) -> ubyte @X, bool @Pc
    ; Converts a BASIC note to a PSG frequency.
    extsub @bank 10 $c021 = notecon_bas2psg(ubyte note @X, ubyte fracsemitone @Y) clobbers(A) -> uword @XY, bool @Pc
    ; Converts an FM key code to a BASIC note.
    extsub @bank 10 $c024 = notecon_fm2bas(ubyte note @X) clobbers(A) -> ubyte @X, bool @Pc
    ; Converts an FM key code to a MIDI note.
    extsub @bank 10 $c027 = notecon_fm2midi(ubyte note @X) clobbers(A) -> ubyte @X, bool @Pc
    ; Converts an FM key code to a PSG frequency.
    extsub @bank 10 $c02a = notecon_fm2psg(ubyte note @X, ubyte fracsemitone @Y) clobbers(A) -> uword @XY, bool @Pc
    ; Converts hertz to a BASIC note.
    extsub @bank 10 $c02d = notecon_freq2bas(uword freqHz @XY) clobbers(A) -> ubyte @X, ubyte @Y, bool @Pc
    ; Converts hertz to an FM key code.
    extsub @bank 10 $c030 = notecon_freq2fm(uword freqHz @XY) clobbers(A) -> ubyte @X, ubyte @Y, bool @Pc
    ; Converts hertz to a MIDI note.
    extsub @bank 10 $c033 = notecon_freq2midi(uword freqHz @XY) clobbers(A) -> ubyte @X, ubyte @Y, bool @Pc
    ; Converts hertz to a PSG frequency.
    extsub @bank 10 $c036 = notecon_freq2psg(uword freqHz @XY) clobbers(A) -> uword @XY, bool @Pc
    ; Converts a MIDI note to a BASIC note.
    extsub @bank 10 $c039 = notecon_midi2bas(ubyte note @X) clobbers(A) -> ubyte @X, bool @Pc
    ; Converts a MIDI note to an FM key code.
    extsub @bank 10 $c03c = notecon_midi2fm(ubyte note @X) clobbers(A) -> ubyte @X, bool @Pc
    ; Converts a MIDI note to a PSG frequency.
    extsub @bank 10 $c03f = notecon_midi2psg(ubyte note @X, ubyte fracsemitone @Y) clobbers(A) -> uword @XY, bool @Pc
    ; Converts a PSG frequency to a BASIC note.
    extsub @bank 10 $c042 = notecon_psg2bas(uword freq @XY) clobbers(A) -> ubyte @X, ubyte @Y, bool @Pc
    ; Converts a PSG frequency to an FM key code.
    extsub @bank 10 $c045 = notecon_psg2fm(uword freq @XY) clobbers(A) -> ubyte @X, ubyte @Y, bool @Pc
    ; Converts a PSG frequency to a MIDI note.
    extsub @bank 10 $c048 = notecon_psg2midi(uword freq @XY) clobbers(A) -> ubyte @X, ubyte @Y, bool @Pc

    ; Silences the PSG.
    extsub @bank 10 $c04b = psg_init() clobbers(A,X,Y)
    ; Plays a PSG frequency at full volume.
    extsub @bank 10 $c04e = psg_playfreq(ubyte voice @A, uword freq @XY) clobbers(A,X,Y)
    ; Sets a voice's frequency.
    extsub @bank 10 $c057 = psg_setfreq(ubyte voice @A, uword freq @XY) clobbers(A,X,Y)
    ; Sets a voice's volume.
    extsub @bank 10 $c05d = psg_setvol(ubyte voice @A, ubyte volume @X) clobbers(A,X,Y)
    ; Sets what is taken off a voice's volume.
    extsub @bank 10 $c054 = psg_setatten(ubyte voice @A, ubyte attenuation @X) clobbers(A,X,Y)
    ; What is taken off a voice's volume.
    extsub @bank 10 $c093 = psg_getatten(ubyte voice @A) clobbers(Y) -> ubyte @X
    ; Sets a voice's speakers.
    extsub @bank 10 $c05a = psg_setpan(ubyte voice @A, ubyte panning @X) clobbers(A,X,Y)
    ; A voice's speakers.
    extsub @bank 10 $c096 = psg_getpan(ubyte voice @A) clobbers(Y) -> ubyte @X
    ; Reads a PSG register, after attenuation if `cookedVol`.
    extsub @bank 10 $c051 = psg_read(ubyte offset @X, bool cookedVol @Pc) clobbers(Y) -> ubyte @A
    ; Writes a PSG register.
    extsub @bank 10 $c060 = psg_write(ubyte value @A, ubyte offset @X) clobbers(Y)
    ; Writes a PSG register, with VERA's address already set up.
    extsub @bank 10 $c0a2 = psg_write_fast(ubyte value @A, ubyte offset @X) clobbers(Y)

    ; Silences the FM chip.
    extsub @bank 10 $c063 = ym_init() clobbers(A,X,Y) -> bool @Pc
    ; Which FM chip is fitted: 0 none, 1 OPP, 2 OPM, 3 unknown.
    extsub @bank 10 $c0a5 = ym_get_chip_type() clobbers(X) -> ubyte @A
    ; Loads the default patches.
    extsub @bank 10 $c066 = ym_loaddefpatches() clobbers(A,X,Y) -> bool @Pc
    ; Loads a patch: of the ROM by number if `what`, or else from an address.
    extsub @bank 10 $c069 = ym_loadpatch(ubyte channel @A, uword patchOrAddress @XY, bool what @Pc) clobbers(A,X,Y)
    ; Loads a patch from an open file.
    extsub @bank 10 $c06c = ym_loadpatchlfn(ubyte channel @A, ubyte lfn @X) clobbers(X,Y) -> ubyte @A, bool @Pc
    ; Plays a General MIDI drum.
    extsub @bank 10 $c06f = ym_playdrum(ubyte channel @A, ubyte note @X) clobbers(A,X,Y) -> bool @Pc
    ; Prepares a General MIDI drum without playing it.
    extsub @bank 10 $c078 = ym_setdrum(ubyte channel @A, ubyte note @X) clobbers(A,X,Y) -> bool @Pc
    ; Plays a key code.
    extsub @bank 10 $c072 = ym_playnote(ubyte channel @A, ubyte kc @X, ubyte kf @Y,
            bool notrigger @Pc) clobbers(A,X,Y) -> bool @Pc
    ; Sets a key code without playing it.
    extsub @bank 10 $c07b = ym_setnote(ubyte channel @A, ubyte kc @X, ubyte kf @Y) clobbers(A,X,Y) -> bool @Pc
    ; Starts a channel's note.
    extsub @bank 10 $c087 = ym_trigger(ubyte channel @A, bool noRelease @Pc) clobbers(A,X,Y) -> bool @Pc
    ; Ends a channel's note.
    extsub @bank 10 $c084 = ym_release(ubyte channel @A) clobbers(A,X,Y) -> bool @Pc
    ; Sets what is taken off a channel's volume.
    extsub @bank 10 $c075 = ym_setatten(ubyte channel @A, ubyte attenuation @X) clobbers(Y) -> bool @Pc
    ; What is taken off a channel's volume.
    extsub @bank 10 $c099 = ym_getatten(ubyte channel @A) clobbers(Y) -> ubyte @X
    ; Sets a channel's speakers.
    extsub @bank 10 $c07e = ym_setpan(ubyte channel @A, ubyte panning @X) clobbers(A,X,Y) -> bool @Pc
    ; A channel's speakers.
    extsub @bank 10 $c09c = ym_getpan(ubyte channel @A) clobbers(Y) -> ubyte @X
    ; Reads the copy of an FM register, after attenuation if `cooked`.
    extsub @bank 10 $c081 = ym_read(ubyte register @X, bool cooked @Pc) clobbers(Y) -> ubyte @A, bool @Pc
    ; Writes an FM register.
    extsub @bank 10 $c08a = ym_write(ubyte value @A, ubyte register @X) clobbers(Y) -> bool @Pc
}
