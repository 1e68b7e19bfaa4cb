// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf/code.h"

#include "libraries.h"
#include "symbols/elf/names.h"

#ifdef WITHOUT_CAPSTONE

GArray *code_disassemble(struct binary *binary, struct span function, GHashTable *starts,
			 GError **error)
{
	fail(error, WITHOUT_CAPSTONE);
	return NULL;
}

#else

#include <capstone/capstone.h>

#if CS_API_MAJOR < 6
#define CS_ARCH_AARCH64 CS_ARCH_ARM64
#endif

#define MAX_FUNCTION_BYTES (4U << 20)
#define UNKNOWN_INSTRUCTION "(unknown)"

struct decoder {
	struct binary *binary;
	struct span function;
	const u8 *bytes;
	GHashTable *starts;
	csh handle;
	cs_insn *decoded;
};

static const u8 *bytes_of(struct binary *binary, struct span function)
{
	Dwarf_Addr offset = function.start, bias;
	Elf_Data *data = elf_getdata(dwfl_module_address_section(binary->module, &offset, &bias),
				     NULL);

	if (!data || !data->d_buf || offset > data->d_size ||
	    function.end - function.start > data->d_size - offset)
		return NULL;
	return (const u8 *)data->d_buf + offset;
}

static bool find_target(const struct decoder *decoder, guint64 *target)
{
	const cs_insn *decoded = decoder->decoded;
	const char *digits = g_strrstr(decoded->op_str, "0x");

	/* A module's calls get their targets only when it is loaded. */
	return decoder->binary->type != ET_REL && digits && !strchr(decoded->op_str, '*') &&
	       (cs_insn_group(decoder->handle, decoded, CS_GRP_JUMP) ||
		cs_insn_group(decoder->handle, decoded, CS_GRP_CALL) ||
		cs_insn_group(decoder->handle, decoded, CS_GRP_BRANCH_RELATIVE)) &&
	       g_ascii_string_to_unsigned(digits + 2, 16, 0, G_MAXUINT64, target, NULL);
}

static const char *describe(const struct decoder *decoder)
{
	g_autoptr(GString) text = g_string_new(NULL);
	guint64 target;

	g_string_printf(text, "%-7s %s", decoder->decoded->mnemonic, decoder->decoded->op_str);
	if (find_target(decoder, &target) &&
	    (target < decoder->function.start || target >= decoder->function.end)) {
		const struct function *callee = binary_function(decoder->binary, target);
		u64 stub;
		const char *import = callee ? NULL :
					      binary_plt_target(decoder->binary, target, &stub);

		if (callee || import)
			g_string_append_printf(text, " <%s%s>", name_tidy(import ?: callee->symbol),
					       import ? "@plt" : "");
	}
	return intern(g_strchomp(text->str));
}

static struct instruction decode(const struct decoder *decoder, u64 address)
{
	const u64 smallest = decoder->binary->machine == EM_AARCH64 ? 4 : 1;
	struct instruction unknown = { { address, address + smallest }, UNKNOWN_INSTRUCTION };
	const u8 *bytes = decoder->bytes + (address - decoder->function.start);
	size_t left = decoder->function.end - address;
	uint64_t next = address;

	if (!cs_disasm_iter(decoder->handle, &bytes, &left, &next, decoder->decoded))
		return unknown;
	for (; unknown.span.end < next; unknown.span.end++)
		if (g_hash_table_contains(decoder->starts, GSIZE_TO_POINTER(unknown.span.end)))
			return unknown;
	return (struct instruction){ { address, next }, describe(decoder) };
}

static GArray *decode_all(const struct decoder *decoder)
{
	GArray *code = g_array_new(false, false, sizeof(struct instruction));

	for (u64 address = decoder->function.start; address < decoder->function.end;) {
		struct instruction instruction = decode(decoder, address);
		struct location source = { 0 };

		binary_source(decoder->binary, address, decoder->function.start, &source);
		instruction.file = source.file;
		instruction.line = source.line;
		instruction.inlined = source.inlined ? source.inlined[0] : NULL;
		g_free((void *)source.inlined);
		g_array_append_val(code, instruction);
		address = instruction.span.end;
	}
	spans_sort(code);
	return code;
}

GArray *code_disassemble(struct binary *binary, struct span function, GHashTable *starts,
			 GError **error)
{
	struct decoder decoder = { binary, function, bytes_of(binary, function), starts };
	const bool is_x86 = binary->machine == EM_X86_64;
	GArray *code;

	if (!is_x86 && binary->machine != EM_AARCH64) {
		fail(error, "its code is neither x86-64 nor arm64");
		return NULL;
	}
	if (!decoder.bytes || function.end - function.start > MAX_FUNCTION_BYTES) {
		fail(error, "%s",
		     decoder.bytes ?
			     "it is larger than the limit of 4 MB" :
			     "only its debug file was found; put the binary itself under --sysroot");
		return NULL;
	}
	if (cs_open(is_x86 ? CS_ARCH_X86 : CS_ARCH_AARCH64, is_x86 ? CS_MODE_64 : CS_MODE_ARM,
		    &decoder.handle) != CS_ERR_OK) {
		fail(error, "this build of capstone lacks its architecture");
		return NULL;
	}
	cs_option(decoder.handle, CS_OPT_DETAIL, CS_OPT_ON);
	if (is_x86)
		cs_option(decoder.handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
	decoder.decoded = cs_malloc(decoder.handle);
	code = decode_all(&decoder);
	cs_free(decoder.decoded, 1);
	cs_close(&decoder.handle);
	return code;
}

#endif
