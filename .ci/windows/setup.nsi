; The installer. It writes only to the user's own folders and registry, so needs no administrator.
Target amd64-unicode
RequestExecutionLevel user
ManifestDPIAware true
Name "dtree"
OutFile "${SETUP}"
InstallDir "$LOCALAPPDATA\Programs\dtree"
BrandingText "dtree ${VERSION}"

; Only this folder is ever removed, wherever /D= puts it. Settings and unsaved work lie elsewhere.
!define PROGRAM "$INSTDIR\program"
!define WINDOW "${PROGRAM}\dtree-gui.exe"
!define ICON "${PROGRAM}\dtree.ico"
!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\dtree"
!define CLASSES "Software\Classes"

!include MUI2.nsh
!include FileFunc.nsh
!define MUI_ICON "${RUNTIME}/dtree.ico"
!define MUI_UNICON "${RUNTIME}/dtree.ico"
!define MUI_WELCOMEPAGE_TEXT "This installs dtree for you alone. It needs no administrator and \
    no network, and takes a minute or two.$\r$\n$\r$\nAn earlier version is replaced. Your \
    settings and unsaved work stay."
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!define MUI_FINISHPAGE_RUN_PARAMETERS "-m dtree_gui"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; A running program can't be opened for writing. Taking its files away could lose unsaved work.
!macro RemoveProgram
    ${DoWhile} ${FileExists} "${WINDOW}"
        ClearErrors
        FileOpen $0 "${WINDOW}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        MessageBox MB_RETRYCANCEL "dtree is open. Save your work and close it, then choose Retry." \
            /SD IDCANCEL IDRETRY +2
        Abort "dtree is open, so nothing was changed."
    ${Loop}
    RMDir /r "${PROGRAM}"
!macroend

Section
    !insertmacro RemoveProgram
    SetOutPath "${PROGRAM}"
    File /r "${RUNTIME}/*"
    WriteUninstaller "$INSTDIR\Uninstall.exe"
    SetOutPath "$INSTDIR"
    File "${COMMAND}"
    Delete "$INSTDIR\dtree.cmd"  ; of an earlier version

    ; Here rather than in the build, so that the machine code suits this very processor.
    DetailPrint "Getting up to speed on this computer. This takes about a minute."
    nsExec::ExecToLog '"${PROGRAM}\python.exe" -m dtree_gui.first_start'
    Pop $0

    SetOutPath "$DOCUMENTS"  ; where the shortcut starts
    CreateShortcut "$SMPROGRAMS\dtree.lnk" "${WINDOW}" "-m dtree_gui" "${ICON}"
    WriteRegStr HKCU "${CLASSES}\.dtree" "" "dtree.project"
    WriteRegStr HKCU "${CLASSES}\dtree.project" "" "dtree project"
    WriteRegStr HKCU "${CLASSES}\dtree.project\DefaultIcon" "" "${ICON}"
    WriteRegStr HKCU "${CLASSES}\dtree.project\shell\open" "FriendlyAppName" "dtree"
    WriteRegStr HKCU "${CLASSES}\dtree.project\shell\open\command" "" '"${WINDOW}" -m dtree_gui "%1"'
    ${RefreshShellIcons}

    WriteRegStr HKCU "${ENTRY}" DisplayName "dtree"
    WriteRegStr HKCU "${ENTRY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${ENTRY}" DisplayIcon "${ICON}"
    WriteRegStr HKCU "${ENTRY}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${ENTRY}" UninstallString '"$INSTDIR\Uninstall.exe"'
    WriteRegStr HKCU "${ENTRY}" QuietUninstallString '"$INSTDIR\Uninstall.exe" /S'
    WriteRegDWORD HKCU "${ENTRY}" NoModify 1
    WriteRegDWORD HKCU "${ENTRY}" NoRepair 1
    SectionGetSize 0 $0
    WriteRegDWORD HKCU "${ENTRY}" EstimatedSize $0
SectionEnd

Section Uninstall
    !insertmacro RemoveProgram
    RMDir /r "$LOCALAPPDATA\dtree\Cache"
    RMDir /r "$LOCALAPPDATA\dtree\Logs"
    RMDir "$LOCALAPPDATA\dtree\recovery"  ; without /r, a folder goes only if it is empty
    RMDir "$LOCALAPPDATA\dtree"
    Delete "$SMPROGRAMS\dtree.lnk"
    Delete "$INSTDIR\dtree.exe"
    Delete "$INSTDIR\Uninstall.exe"
    RMDir "$INSTDIR"
    ReadRegStr $0 HKCU "${CLASSES}\.dtree" ""
    ${If} $0 == "dtree.project"
        DeleteRegKey HKCU "${CLASSES}\.dtree"
    ${EndIf}
    DeleteRegKey HKCU "${CLASSES}\dtree.project"
    DeleteRegKey HKCU "${ENTRY}"
    ${RefreshShellIcons}
SectionEnd
