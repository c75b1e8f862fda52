# Every figure in narrative_layers/catalogue.py, for one encoder and pooling.
use rule analysis_job as figure with:
    input:
        reads=layout.figure_inputs,
    output:
        png=report(
            "<results>/figures/{view}/{figure}.png",
            "../report/figure.rst",
            layout.figure_category,
            "{view}",
            {"figure": "{figure}"},
        ),
        pdf="<results>/figures/{view}/{figure}.pdf",
    log:
        "<logs>/figure/{view}/{figure}.log",
    params:
        call=call(
            "figure", view=layout.view_key, draw=layout.drawing, **layout.figure_settings(results)
        ),
        caption=layout.caption,


# The figures that show all encoders and poolings together.
use rule figure as study_figure with:
    output:
        png=report("<results>/figures/{figure}.png", "../report/figure.rst", "Evidence"),
        pdf="<results>/figures/{figure}.pdf",
    log:
        "<logs>/figure/{figure}.log",
