// The page's script and styles, as web/bundle.js made them, as two C strings.
        .section .rodata

        .globl loopglass_page_script
loopglass_page_script:
        .incbin PAGE_SCRIPT
        .byte 0

        .globl loopglass_page_styles
loopglass_page_styles:
        .incbin PAGE_STYLES
        .byte 0

        .section .note.GNU-stack, "", %progbits
