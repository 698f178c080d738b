// A small dialect, declared as for MLIR. `stratagem dialect` turns it into a Python module.

include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Audio : Dialect { let name = "audio"; }

def Stream : TypeDef<Audio, "Stream"> {
  let mnemonic = "stream";
  let parameters = (ins "unsigned":$channels, "::mlir::Type":$sample);
  let assemblyFormat = "`<` $channels `of` $sample `>`";
}

def Band : AttrDef<Audio, "Band"> {
  let mnemonic = "band";
  let parameters = (ins "int64_t":$low, DefaultValuedParameter<"int64_t", "20000">:$high);
  let assemblyFormat = "`<` struct(params) `>`";
}

def Window : I32EnumAttr<"Window", "", [
  I32EnumAttrCase<"Hann", 1, "hann">, I32EnumAttrCase<"Kaiser", 4, "kaiser">
]>;

def GainOp : Op<Audio, "gain", [Pure, SameOperandsAndResultType]> {
  let arguments = (ins Stream:$input, F32Attr:$decibels);
  let results = (outs Stream:$result);
  let assemblyFormat = "$input `by` $decibels attr-dict `:` type($result)";
}

def FilterOp : Op<Audio, "filter", [Pure, AllTypesMatch<["input", "result"]>]> {
  let arguments = (ins Stream:$input, Band:$band, DefaultValuedAttr<Window, "Window::Hann">:$window);
  let results = (outs Stream:$result);
  let assemblyFormat = "$input $band (`with` $window^)? attr-dict `:` type($result)";
}

def PlayOp : Op<Audio, "play", [MemoryEffects<[MemWrite]>]> {
  let arguments = (ins Variadic<Stream>:$tracks);
  let assemblyFormat = "$tracks attr-dict `:` qualified(type($tracks))";
}

def RecordOp : Op<Audio, "record"> {
  let arguments = (ins StrAttr:$device);
  let results = (outs Stream:$result);
  let hasCustomAssemblyFormat = 1;
}
