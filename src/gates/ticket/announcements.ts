// What a run tells the operator as it goes. Reviewers translate their own findings; these lines need no judge.

const STEPS = ["stage1", "passed", "failed", "blocked", "stage2", "skip2", "noJudge", "complete", "triage"] as const;

type Step = (typeof STEPS)[number];

/** Each row is in the order of `STEPS`. */
const PHRASES: Record<string, string> = {
  en: "Running Stage 1: Spec compliance review...|Stage 1 passed.|Stage 1 failed.|Stage 1 is blocked.|Running Stage 2: Craft quality review...|Skipping Stage 2.|Skipping Stage 2: there is no judge.|Both stages complete.|Triaging findings...",
  de: "Stufe 1 läuft: Prüfung gegen die Spezifikation...|Stufe 1 bestanden.|Stufe 1 nicht bestanden.|Stufe 1 ist blockiert.|Stufe 2 läuft: Prüfung der Codequalität...|Stufe 2 entfällt.|Stufe 2 entfällt: Es gibt keinen Prüfer.|Beide Stufen abgeschlossen.|Befunde werden eingeordnet...",
  es: "Ejecutando la etapa 1: revisión de la especificación...|Etapa 1 superada.|Etapa 1 no superada.|La etapa 1 está bloqueada.|Ejecutando la etapa 2: revisión de calidad...|Se omite la etapa 2.|Se omite la etapa 2: no hay juez.|Ambas etapas completadas.|Clasificando los hallazgos...",
  fr: "Étape 1 en cours : conformité à la spécification...|Étape 1 réussie.|Étape 1 échouée.|L'étape 1 est bloquée.|Étape 2 en cours : revue de la qualité...|L'étape 2 est ignorée.|L'étape 2 est ignorée : il n'y a pas de juge.|Les deux étapes sont terminées.|Tri des constats...",
  it: "Fase 1 in corso: conformità alla specifica...|Fase 1 superata.|Fase 1 non superata.|La fase 1 è bloccata.|Fase 2 in corso: revisione della qualità...|La fase 2 viene saltata.|La fase 2 viene saltata: non c'è un giudice.|Entrambe le fasi completate.|Classificazione dei rilievi...",
  ja: "ステージ1を実行中: 仕様適合レビュー...|ステージ1に合格しました。|ステージ1は不合格です。|ステージ1は保留中です。|ステージ2を実行中: 品質レビュー...|ステージ2を省略します。|判定者がいないため、ステージ2を省略します。|両ステージが完了しました。|指摘を分類中...",
  pt: "Executando a etapa 1: conformidade com a especificação...|Etapa 1 aprovada.|Etapa 1 reprovada.|A etapa 1 está bloqueada.|Executando a etapa 2: revisão de qualidade...|A etapa 2 foi ignorada.|A etapa 2 foi ignorada: não há juiz.|As duas etapas foram concluídas.|Classificando os achados...",
  zh: "正在运行第1阶段：规格符合性审查...|第1阶段通过。|第1阶段未通过。|第1阶段受阻。|正在运行第2阶段：质量审查...|跳过第2阶段。|没有评审者，跳过第2阶段。|两个阶段均已完成。|正在对问题分类...",
};

/** One line that announces these steps. `language` is a tag or a name; one that has no phrases here gets English. */
export function announcement(language: string | undefined, ...steps: (Step | false)[]): string {
  const asked = language?.toLowerCase().split(/[-_ ]/)[0];
  const isNamed = (tag: string, locale: string): boolean =>
    new Intl.DisplayNames(locale, { type: "language" }).of(tag)?.toLowerCase() === asked;
  const tag =
    asked && Object.keys(PHRASES).find((each) => each === asked || isNamed(each, "en") || isNamed(each, each));
  const phrases = PHRASES[tag || "en"]?.split("|") ?? [];
  return steps.flatMap((step) => (step && phrases[STEPS.indexOf(step)]) || []).join(" ");
}
