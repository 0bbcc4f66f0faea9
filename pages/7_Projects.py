import streamlit as st

from nsad.ui.shared import steps, text
from nsad.ui.shared.actions import action, bound, download_button
from nsad.ui.shared.progress import TRAINER
from nsad.ui.shared.shell import Visit, page
from nsad.workspace.project import Project
from nsad.workspace.project_store import EXPORT_SUFFIX


def delete_button(visit: Visit, project: Project) -> None:
    def delete() -> None:
        TRAINER.forget(project)
        if project == visit.project:
            steps.choose_project(None)
        visit.store.delete(project)

    with st.popover("Delete", key=f"ask-{project.id}"):
        st.write("Its log, ticks, models and verdicts go for good.")
        st.button("Delete for good", key=f"delete-{project.id}", on_click=action(delete))


def project_card(visit: Visit, project: Project) -> None:
    facts = [
        project.first_log.name,
        text.count(len(project.decisions.register().decisions), "decision"),
        f"opened {text.moment(project.opened)}",
    ]
    text.show(
        text.line(project.name, "strong"),
        text.badge("Open now", "info") if project == visit.project else "",
        text.line(" · ".join(facts), "quiet"),
    )
    with st.container(horizontal=True):
        if st.button("Open", key=f"choose-{project.id}"):
            steps.choose_project(project)
            steps.LOAD.go()
        with st.popover("Rename", key=f"rename-{project.id}"):
            renames = bound(f"name-{project.id}", project.name, project.rename)
            st.text_input("New name", project.name, **renames)
        download_button(
            "Export",
            project.database.export,
            text.file_name(project.name, EXPORT_SUFFIX),
            key=f"export-{project.id}",
            help="One file with everything, the log included.",
        )
        delete_button(visit, project)


with page(steps.PROJECTS) as visit:
    st.write("Each log you load is a project. Everything you do in it is saved as you go.")
    steps.LOAD.button("Load a log", primary=False)
    projects, faults = visit.store.survey()
    for project in sorted(projects, key=lambda project: project.name.casefold()):
        with st.container(border=True, key=f"project-{project.id}"):
            project_card(visit, project)
    for project, fault in faults.items():
        with st.container(border=True):
            text.notice(f"{project.database.path.name}: {fault}", "bad")
            delete_button(visit, project)
    if file := st.file_uploader(
        "Import an exported project", EXPORT_SUFFIX, key=f"import-{steps.wanted_project()}"
    ):
        steps.choose_project(visit.store.import_project(file.getvalue()))
        st.rerun()
