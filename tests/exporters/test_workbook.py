from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn import metrics

import fitbook_exporters
from fitbook.plugin import MOST_SHEET_ROWS, PREVIEW_ROWS, Destination, Layout, Sheet
from fitbook.report import tables
from fitbook_lstm.report import build_report

MLP_SHEETS = ["RawData", "TestPreds", "Metrics", "Parameters", "Charts"]
LSTM_SHEETS = {
    "en": "RawData ProcessedData Metrics History TestPreds TrainPreds ValPreds Parameters Charts Forecast Notes",
    "zh": "原始数据 处理后数据 模型指标 训练历史 预测结果 训练集预测 验证集预测 参数 图表索引 未来预测 说明",
}


def lstm_outcome(exported, lang):
    outcome = exported("lstm").result.outcome
    return replace(outcome, job=outcome.job.replace_values(lang=lang))


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_lstm_sheets(exported, tmp_path, lang):
    report = build_report(Layout(lstm_outcome(exported, lang)))
    (path,) = fitbook_exporters.excel.export(report, Destination(tmp_path, "stamp", dpi=50))
    assert path.name == "lstm_results_stamp.xlsx"
    assert openpyxl.load_workbook(path).sheetnames == LSTM_SHEETS[lang].split()


@pytest.mark.parametrize(
    ("lang", "titles"),
    [("en", ["ConfusionMatrix", "ClassMap", "Parameters"]), ("zh", ["混淆矩阵", "类别映射", "参数"])],
)
def test_lstm_class_sheets_stand_before_the_parameters(exported, lang, titles):
    outcome = replace(exported("classification").result.outcome, job=lstm_outcome(exported, lang).job)
    assert [sheet.title for sheet in build_report(Layout(outcome)).sheets][-5:-2] == titles


@pytest.mark.parametrize(("lang", "ours"), [("en", ["Importance", "Notes"]), ("zh", ["输入重要性", "说明"])])
def test_mlp_sheets(exported, lang, ours):
    assert openpyxl.load_workbook(exported("regression", lang).workbook).sheetnames == MLP_SHEETS + ours


@pytest.mark.parametrize(
    ("study", "sheet", "part"),
    [
        ("regression", "TestPreds", "test"),
        ("lstm", "TestPreds", "test"),
        ("lstm", "TrainPreds", "train"),
        ("lstm", "ValPreds", "validation"),
        ("forecast", "TestPreds", "test"),
    ],
)
def test_errors_recomputed_from_the_sheet_are_the_reported_ones(exported, study, sheet, part):
    run = exported(study)
    sheets = pd.read_excel(run.workbook, sheet_name=None, engine="openpyxl")
    actual, predicted = sheets[sheet]["Actual"], sheets[sheet]["Predicted"]
    found = [metrics.root_mean_squared_error(actual, predicted), metrics.mean_absolute_error(actual, predicted)]
    listed = sheets["Metrics"].query("Part == @title", local_dict={"title": part.title().replace("Train", "Training")})
    assert len(actual) == run.summary["samples"][part]
    assert found == pytest.approx([run.summary["metrics"][part][name] for name in ("rmse", "mae")])
    assert found == pytest.approx(listed.iloc[0][["RMSE", "MAE"]].tolist())


def test_class_scores_recomputed_from_the_sheet_are_the_reported_ones(exported):
    run = exported("classification")
    sheet, reported = pd.read_excel(run.workbook, "TestPreds", engine="openpyxl"), run.summary["metrics"]["test"]
    actual, predicted = sheet["Actual"], sheet["Predicted"]
    assert metrics.accuracy_score(actual, predicted) == pytest.approx(reported["accuracy"])
    assert metrics.f1_score(actual, predicted, average="macro") == pytest.approx(reported["f1_macro"])
    heatmap = run.result.report().charts[0].panels[0].marks[0]
    assert heatmap.counts.tolist() == metrics.confusion_matrix(actual, predicted, labels=heatmap.names).tolist()


def test_it_reads_well_as_it_opens(exported):
    run = exported("forecast")
    book = openpyxl.load_workbook(run.workbook)
    assert {page.freeze_panes for page in book} == {"A2"}
    assert book["Forecast"]["B2"].number_format == "yyyy-mm-dd"
    assert book["Forecast"].column_dimensions["B"].width >= 12
    formats = {title.value: cell.number_format for title, cell in zip(*book["Metrics"][1:2], strict=True)}
    assert formats["WAPE"] == "0.00%"
    files = [row[1] for row in book["Charts"].iter_rows(min_row=2, values_only=True)]
    assert sorted(run.folder / file for file in files) == sorted(run.folder.glob("plots/*"))
    assert len(book["Charts"]._images) == len(files)


def test_a_long_table_goes_whole_into_a_csv(exported, tmp_path):
    frame = pd.DataFrame({"n": np.arange(MOST_SHEET_ROWS + 1)})
    report = replace(exported("regression").result.report(), sheets=(Sheet("raw", "RawData", frame),))
    workbook, whole = fitbook_exporters.excel.export(report, Destination(tmp_path, "stamp"))
    page = openpyxl.load_workbook(workbook).active
    assert page.max_row == PREVIEW_ROWS + 1
    assert whole.name in page["C1"].value
    assert pd.read_csv(whole).equals(frame)


def test_long_predictions_are_not_written_twice(exported, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "MOST_SHEET_ROWS", 20)
    monkeypatch.setattr(tables, "PREVIEW_ROWS", 5)
    report = Layout(exported("regression").result.outcome).report(sheets=["test"])
    (workbook,) = fitbook_exporters.excel.export(report, Destination(tmp_path, "stamp"))
    assert "The first 5 of 30 rows. All are in predictions.csv." in next(openpyxl.load_workbook(workbook).active.values)
