from footwise.output.sink_watch import SinkWatch


def verdicts(*looks, wanted=None):
    watch = SinkWatch(wanted)
    return [watch.judge(current, set(present.split())) or watch.lost for current, present in looks]


def test_falling_back_to_a_speaker_is_a_loss_until_the_headphones_return():
    both = "phones speaker"
    looks = ("phones", both), ("speaker", "speaker"), ("speaker", both), ("phones", both)
    assert verdicts(*looks) == [False, True, True, False]


def test_a_move_while_the_headphones_remain_is_the_wearers_choice():
    assert verdicts(("phones", "phones buds"), ("buds", "phones buds"), ("buds", "buds")) == [False] * 3


def test_other_headphones_end_the_loss():
    looks = ("phones", "phones speaker"), ("speaker", "speaker"), ("buds", "buds speaker")
    assert verdicts(*looks) == [False, True, False]


def test_a_server_with_no_real_output_is_a_loss():
    assert verdicts(("auto_null", ""), ("phones", "phones")) == [True, False]


def test_a_restart_does_not_take_the_speaker_for_the_headphones():
    assert verdicts(("speaker", "speaker"), wanted="phones") == [True]
