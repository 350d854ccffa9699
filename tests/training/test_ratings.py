import numpy as np
import pytest

from skyaid.errors import InputError
from skyaid_training.ratings.consensus import agreement, events_at, highs_at
from skyaid_training.ratings.files import read_ratings

HEADER = "video,participant,rater,start_s,end_s,perception,comprehension,projection,event\n"
PLAIN = HEADER + "a.mp4,p1,r1,0,2.5,4,2,1,fetch\na.mp4,p1,r1,2.5,64,5,3,3,dose\n"
MARKS = [
    (level, score, start, end)
    for start, end, scores in ((0, 2.5, "421"), (2.5, 64, "533"))
    for level, score in zip(("perception", "comprehension", "projection"), scores, strict=True)
]
LAYOUTS = {
    "plain": PLAIN,
    "a German spreadsheet": "\ufeffDrill 3;;;;;\r\n\r\n"
    "Video;Participant ID;Start;End;Perception;Comprehension;Projection (1-5)\r\n"
    "a.mp4;P1;0;2,5;4;2;1\r\n;;;;;;\r\na.mp4;P1;0:02,5;00:01:04;5,0;3;3\r\n",
    "marks that hold": "participant,time,perception,comprehension,projection\np1,0,4,2,1\np1,2.5,5,3,3\np1,64,,,\n",
    "ELAN": '"#file:///drills/a.eaf -- Monday"\n\n'
    "notes\tp1\t00:00:00.000\t0.0\t00:00:01.000\t1.0\t00:00:01.000\t1.0\thm\n"
    + "".join(
        f"{level}@r1\tp1\t00:00:{a:06.3f}\t{a:.1f}\t00:{b // 60:02.0f}:{b % 60:06.3f}\t{b:.1f}\t{score}\n"
        for level, score, a, b in MARKS
    ),
    "ELAN by tier": "Begin Time - ss.msec\tEnd Time - ss.msec\tDuration - ss.msec\tparticipant\tperception"
    "\tcomprehension\tprojection\n0.0\t2.5\t2.5\tp1\t4\t2\t1\n2.5\t64.0\t61.5\tp1\t5\t3\t3\n",
    "BORIS aggregated": "Observation id,Media file,Subject,Behavior,Modifiers,Behavior type,Start (s),Stop (s)\n"
    + "".join(f"1,C:/drills/a.mp4,p1,{level},{score},STATE,{a},{b}\n" for level, score, a, b in MARKS),
    "BORIS tabular": "Observation id\t1\n\nTime\tMedia file path\tSubject\tBehavior\tStatus\n"
    + "".join(
        f"{t_s}\ta.mp4\tp1\t{level}_{score}\t{status}\n"
        for level, score, a, b in MARKS
        for t_s, status in ((a, "START"), (b, "STOP"))
    ),
}


def read(tmp_path, text, **options):
    (path := tmp_path / "a.csv").write_bytes(text.encode())
    return read_ratings([path], **options)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_marks(tmp_path, layout):
    spans = read(tmp_path, LAYOUTS[layout])
    assert sorted((one.kind, one.value, one.start, one.end) for one in spans if one.kind != "event") == sorted(MARKS)
    assert {one.participant for one in spans} == {"p1"}


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (",4,2,1", ",6,2,1", "line 2: perception is '6'"),
        (",4,2,1", ",3.5,2,1", "line 2: perception is '3.5'"),
        (",64,", ',"1,064",', "line 3: the mark in 1,064"),
        (",64,", ",2,", "line 3: it ends at 2 s"),
        (",2.5,64", ",1,64", "line 3: perception is 5, but 4"),
        (",0,2.5", ",0,2,5", "line 2: more cells"),
        ("a.mp4,p1,r1,2.5", ",p1,r1,2.5", "line 3: the video is blank"),
        ("p1", "", "--participant-per-video"),
        ("projection", "anticipation", "no scores for projection"),
        ("event", "perception", "two columns are named perception"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, old, new, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, PLAIN.replace(old, new))


def test_raters_are_averaged_by_time_or_by_frame_and_three_is_high(tmp_path):
    spans = read(tmp_path, PLAIN + "a.mp4,p1,r2,0,1,1,4,,\n")
    spans += read(
        tmp_path, "frame,perception,comprehension,projection\n700,1,5,1\n701,1,1,1\n", participant_per_video=True
    )
    clocks = {"t_s": np.array([0.5, 2, 2.5, 64, 70]), "index": np.array([5, 20, 25, 640, 700])}
    expected = [[0, 1, 0], [1, 0, 0], [1, 1, 1], [np.nan] * 3, [0, 1, 0]]
    np.testing.assert_array_equal(highs_at(spans, clocks), expected)
    assert events_at(spans, clocks).tolist() == [0, 0, 1, -1, -1]


def test_agreement_is_weighted_by_time(tmp_path):
    rows = "a,p,r1,0,4,1,1,1,\na,p,r1,4,8,5,5,5,\na,p,r2,0,4,1,5,1,\na,p,r2,4,8,5,1,5,\n"
    assert agreement(read(tmp_path, HEADER + rows))[2:4] == [
        "| perception | 1.00 | 1.00 | 1.00 |",
        "| comprehension | -1.00 | 0.00 | 0.00 |",
    ]
    assert agreement(read(tmp_path, PLAIN + "a.mp4,p1,r2,0,10,4,2,1,\n"))[2].endswith("| 0.25 | 1.00 |")
    assert "unknown" in agreement(read(tmp_path, PLAIN))[0]
