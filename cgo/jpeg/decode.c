#include "decode.h"

#include <jerror.h>
#include <setjmp.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  struct jpeg_decompress_struct info;  // First, so that callbacks can cast back.
  struct jpeg_error_mgr errors;
  struct jpeg_progress_mgr progress;
  jmp_buf escape;
  bool end_marker_optional;
  rc_jpeg_result* result;
} decoder;

static _Noreturn void fail(j_common_ptr info, rc_jpeg_status status) {
  decoder* d = (decoder*)info;
  d->result->status = status;
  longjmp(d->escape, 1);
}

static void on_error(j_common_ptr info) {
  info->err->format_message(info, ((decoder*)info)->result->message);
  fail(info, RC_JPEG_INVALID);
}

// libjpeg only warns when data is missing, and paints the rest gray. Its other
// warnings, such as stray bytes between segments, are common in good photos.
static void on_message(j_common_ptr info, int level) {
  (void)level;
  int code = info->err->msg_code;
  if (code == JWRN_HIT_MARKER || (code == JWRN_JPEG_EOF && !((decoder*)info)->end_marker_optional)) {
    fail(info, RC_JPEG_CUT_OFF);
  }
}

static void on_progress(j_common_ptr info) {
  if (((decoder*)info)->info.input_scan_number > RC_JPEG_MAX_SCANS) {
    fail(info, RC_JPEG_TOO_MANY_SCANS);
  }
}

static void open_decoder(decoder* d, const uint8_t* data, size_t size) {
  d->info.err = jpeg_std_error(&d->errors);
  d->errors.error_exit = on_error;
  d->errors.emit_message = on_message;
  jpeg_create_decompress(&d->info);
  d->progress.progress_monitor = on_progress;
  d->info.progress = &d->progress;
  jpeg_mem_src(&d->info, data, size);
}

static void read_header(decoder* d, rc_jpeg_header* header) {
  static const char exif_prefix[6] = "Exif\0";

  jpeg_save_markers(&d->info, JPEG_APP0 + 1, 0xFFFF);
  jpeg_read_header(&d->info, TRUE);
  header->width = (int)d->info.image_width;
  header->height = (int)d->info.image_height;
  for (jpeg_saved_marker_ptr m = d->info.marker_list; m != NULL; m = m->next) {
    if (m->data_length > sizeof exif_prefix && memcmp(m->data, exif_prefix, sizeof exif_prefix) == 0) {
      size_t size = m->data_length - sizeof exif_prefix;
      header->exif = malloc(size);
      if (header->exif == NULL) ERREXIT1(&d->info, JERR_OUT_OF_MEMORY, 0);
      memcpy(header->exif, m->data + sizeof exif_prefix, size);
      header->exif_size = (int)size;
      return;
    }
  }
}

// JPEG files hold CMYK inverted, as Adobe's programs write it: 255 is no ink.
static void cmyk_to_rgb(const uint8_t* cmyk, uint8_t* rgb, size_t width) {
  for (size_t x = 0; x < width; x++, cmyk += 4, rgb += 3) {
    for (int c = 0; c < 3; c++) rgb[c] = (uint8_t)((cmyk[c] * cmyk[3] + 127) / 255);
  }
}

static void read_pixels(decoder* d, int reduction, uint8_t* rgb, size_t rgb_size) {
  j_decompress_ptr info = &d->info;
  jpeg_read_header(info, TRUE);
  // A single Huffman scan that runs short raises JWRN_HIT_MARKER. In other
  // files, only the end marker shows that nothing is missing.
  d->end_marker_optional = !jpeg_has_multiple_scans(info) && !info->arith_code;
  bool cmyk = info->num_components == 4;
  info->out_color_space = cmyk ? JCS_CMYK : JCS_EXT_RGB;
  info->scale_num = 1;
  info->scale_denom = (unsigned)reduction;
  jpeg_calc_output_dimensions(info);
  size_t stride = 3 * (size_t)info->output_width;
  if (stride * info->output_height != rgb_size) ERREXIT(info, JERR_BUFFER_SIZE);

  jpeg_start_decompress(info);
  JSAMPARRAY cmyk_row =
      cmyk ? info->mem->alloc_sarray((j_common_ptr)info, JPOOL_IMAGE, 4 * info->output_width, 1) : NULL;
  while (info->output_scanline < info->output_height) {
    JSAMPROW row = rgb + stride * info->output_scanline;
    jpeg_read_scanlines(info, cmyk ? cmyk_row : &row, 1);
    if (cmyk) cmyk_to_rgb(*cmyk_row, row, info->output_width);
  }
  // What follows the last row cannot change the picture, so it is not read.
}

void rc_jpeg_read_header(const uint8_t* data, size_t size, rc_jpeg_header* header, rc_jpeg_result* result) {
  decoder d = {.result = result};
  if (setjmp(d.escape) == 0) {
    open_decoder(&d, data, size);
    read_header(&d, header);
  }
  jpeg_destroy_decompress(&d.info);
}

void rc_jpeg_decode(const uint8_t* data, size_t size, int reduction, uint8_t* rgb, size_t rgb_size,
                    rc_jpeg_result* result) {
  decoder d = {.result = result};
  if (setjmp(d.escape) == 0) {
    open_decoder(&d, data, size);
    read_pixels(&d, reduction, rgb, rgb_size);
  }
  jpeg_destroy_decompress(&d.info);
}
