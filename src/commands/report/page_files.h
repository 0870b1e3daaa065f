/* The files in page/, each with a NUL after it. CMakeLists.txt generates their definitions. */
#ifndef TP_COMMANDS_REPORT_PAGE_FILES_H
#define TP_COMMANDS_REPORT_PAGE_FILES_H

extern const unsigned char tp_page_head_html[], tp_page_style_css[], tp_page_elements_js[], tp_page_charts_js[],
    tp_page_clip_js[], tp_page_main_js[];

#endif
