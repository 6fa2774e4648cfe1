// The host services. Their numbers are part of the file format; stdlib/virtual/prog8_host.p8 gives their signatures.
// clang-format off
SERVICE(Exit, 0)           SERVICE(PutChar, 1)        SERVICE(PutText, 2)         SERVICE(GetChar, 3)
SERVICE(PutErrorChar, 4)   SERVICE(WaitFrames, 5)     SERVICE(Frames, 6)          SERVICE(Copy, 7)
SERVICE(Fill, 8)

SERVICE(Sin, 10)           SERVICE(Cos, 11)           SERVICE(Tan, 12)            SERVICE(Atan, 13)
SERVICE(Atan2, 14)         SERVICE(Ln, 15)            SERVICE(Log2, 16)           SERVICE(Pow, 17)
SERVICE(SquareRoot, 18)    SERVICE(Floor, 19)         SERVICE(Ceil, 20)           SERVICE(Round, 21)
SERVICE(FormatFloat, 22)   SERVICE(ParseFloat, 23)

SERVICE(FileOpen, 30)      SERVICE(FileClose, 31)     SERVICE(FileRead, 32)       SERVICE(FileWrite, 33)
SERVICE(FileSeek, 34)      SERVICE(FileTell, 35)      SERVICE(FileDelete, 36)     SERVICE(FileRename, 37)
SERVICE(MakeFolder, 38)    SERVICE(ChangeFolder, 39)  SERVICE(CurrentFolder, 40)  SERVICE(FolderEntry, 41)

SERVICE(GfxEnable, 50)     SERVICE(GfxClear, 51)      SERVICE(GfxPlot, 52)        SERVICE(GfxPixel, 53)

SERVICE(TaskCreate, 60)    SERVICE(TaskSwitch, 61)    SERVICE(CallDepth, 62)
    // clang-format on
