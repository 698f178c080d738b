"""Attaching a family to a generated op gives the op that it would have been from the start."""

from stratagem.ir import kit, parse, to_text


def test_an_attached_print_is_called_for_each_op():
    class tag(kit.GeneratedOp, name="attached.tag", syntax="attr-dict"):
        pass

    @kit.attach(tag)
    class Located(kit.GeneratedOp):
        @classmethod
        def print(cls, p, op):
            p.write(f" // line {op.location.place.line}")

    text = to_text(parse("attached.tag\n" * 4))
    assert all(f"// line {line}" in text for line in range(1, 5))


def test_an_op_gets_templates_once_its_syntax_is_complete():
    class mark(kit.GeneratedOp, name="attached.mark"):
        pass

    @kit.attach(mark)
    class Unknown(kit.GeneratedOp, syntax="custom<Missing>() attr-dict"):
        pass

    assert not mark.templated

    @kit.attach(mark)
    class Plain(kit.GeneratedOp, syntax="attr-dict"):
        pass

    assert mark.templated
